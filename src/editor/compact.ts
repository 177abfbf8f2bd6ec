import * as vscode from 'vscode';
import { fields, text } from '../agents/narrow';
import { sessionTitle } from '../engine/format';
import type { Session } from '../engine/session';
import { loadPins } from '../store/pins';
import type { App, Remedy } from './app';
import { registerCommand, requireTrust, targetSession } from './command';
import { plainLabel } from './plain-text';

/** The command takes a focus text, or `{ key, remedy, focus }`, and asks for what is left out. */
export function register(app: App): void {
  const running = new Set<string>();
  registerCommand(app, 'compact', async (argument) => {
    const session = targetSession(app, argument);
    if (session.mode !== 'demo') requireTrust();
    const remedy = await chooseRemedy(app, session, text(fields(argument).remedy));
    if (!remedy) return;
    const focus = remedy.takesFocus ? (text(argument) ?? text(fields(argument).focus) ?? (await askFocus())) : '';
    if (focus === undefined) return;

    if (running.has(session.key))
      throw new Error('A compaction of this session is under way. Let it finish, or cancel it in its notification.');
    running.add(session.key);
    try {
      await remedy.run(withPins(focus, await loadPins(app.globalStorage, session.key)));
    } finally {
      running.delete(session.key);
    }
  });
}

async function chooseRemedy(app: App, session: Session, id: string | undefined): Promise<Remedy | undefined> {
  const offered = (await Promise.all(app.remedies.map((offer) => offer(session)))).flat();
  const remedies = id === undefined ? offered : offered.filter((remedy) => remedy.id === id);
  const [first] = remedies;
  if (!first)
    throw new Error(session.parentId ? 'A sub-agent cannot be compacted.' : 'This session offers no such compaction.');
  if (remedies.length === 1 && (id !== undefined || first.takesFocus)) return first;
  const picked = await vscode.window.showQuickPick(
    remedies.map((remedy) => ({ label: remedy.label, detail: remedy.detail, remedy })),
    { title: `Compact ${session.agentName}: ${plainLabel(sessionTitle(session))}` },
  );
  return picked?.remedy;
}

function askFocus(): Thenable<string | undefined> {
  return vscode.window.showInputBox({
    title: 'Summarize',
    prompt: 'What should the summary focus on? Leave it empty for a general one.',
    ignoreFocusOut: true,
  });
}

function withPins(focus: string, pins: readonly string[]): string {
  const standing = pins.length > 0 ? ['Keep these standing instructions word for word:', ...pins] : [];
  return [focus.trim(), ...standing].filter(Boolean).join('\n');
}
