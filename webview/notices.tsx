import type { VNode } from 'preact';
import type { Action, PanelState } from '../src/editor/panel/protocol';
import { oneLine } from '../src/engine/format';
import type { Session } from '../src/engine/session';
import { Button } from './toolkit';

interface Notice {
  readonly tone: 'error' | 'info';
  readonly title: string;
  readonly text: string;
  readonly button: string;
  readonly action: Action;
}

const SHOW_LOG = { tone: 'error', button: 'Show Log', action: { type: 'showLog' } } as const;
const OPEN_SETTINGS = { button: 'Open Settings', action: { type: 'openSettings' } } as const;

export function Empty(state: PanelState): VNode {
  return (
    <>
      <Notices {...state} />
      <div class="empty">
        <svg viewBox="0 0 64 44" aria-hidden="true">
          <path d="M6 38a26 26 0 0 1 52 0M32 12v5M13.600 19.600l3.500 3.500M50.400 19.600l-3.500 3.500M32 38l-16-6" />
          <circle cx="32" cy="38" r="3" />
        </svg>
        <h1>No agent session in this workspace yet</h1>
        <p class="quiet">
          Start a chat in VS Code, or run Claude Code, Codex, Copilot CLI, Gemini CLI or Cline in this folder. It shows
          up here by itself.
        </p>
        <Button primary action={{ type: 'showDemo' }}>
          Show Demo
        </Button>
      </div>
    </>
  );
}

export function Notices(state: PanelState): VNode {
  return (
    <div class="notices" aria-live="polite">
      {[...errors(state), ...(state.session ? missingLimits(state.session) : [])].map((notice) => (
        <div class={`notice ${notice.tone}`} key={notice.title}>
          <p>
            <strong>{notice.title}.</strong> {notice.text}
          </p>
          <Button action={notice.action}>{notice.button}</Button>
        </div>
      ))}
    </div>
  );
}

function errors({ session, detailProblem, settingProblems }: PanelState): Notice[] {
  const notices: Notice[] = [];
  const cause = (problem: string): string => `Cause: ${oneLine(problem, 300).replace(/\.$/, '')}.`;
  if (session?.problem)
    notices.push({ ...SHOW_LOG, title: 'This is the last good reading', text: cause(session.problem) });
  else if (detailProblem)
    notices.push({ ...SHOW_LOG, title: 'The details could not be read', text: cause(detailProblem) });
  if (settingProblems.length > 0)
    notices.push({ ...OPEN_SETTINGS, tone: 'error', title: 'A setting is wrong', text: settingProblems.join(' ') });
  return notices;
}

function missingLimits({ key, reading: { budget, ladder, tokens } }: Session): Notice[] {
  const ask = (title: string, text: string): Notice[] => [
    { tone: 'info', title, text, button: 'Set Model Limits', action: { type: 'setModelLimits', key } },
  ];
  if (!budget) return ask('The context window is unknown', 'Set it to get a percentage, the ladder and a forecast.');
  if (budget.window.source === 'user' && tokens > budget.window.tokens)
    return ask('The session is larger than the window that you set', 'Is that setting too low?');
  if (ladder.layer1 === 'unconfigured')
    return ask('Layer 1 is unconfigured', "Evict and Truncate need the model's max output, which is unknown.");
  return [];
}
