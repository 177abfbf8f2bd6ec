import * as vscode from 'vscode';
import { type Session, sessionKey } from '../../engine/session';
import { inheritPins, loadPins } from '../../store/pins';
import { planHandOver, takesFocus } from '../../summarize/hand-over';
import { PROGRAMS } from '../../summarize/programs';
import { type EventsOf, expectSummary, summarize } from '../../summarize/summarize';
import { type Headless, type LoggedSession, SessionOpenError, type Summarizer } from '../../summarize/summarizer';
import type { App } from '../app';
import { executableOf, openInAgent, workingFolder } from '../open-in-agent';
import { report, waiting } from './progress';
import { reveal } from './reveal';

export interface Target {
  readonly app: App;
  readonly session: Session & LoggedSession;
  readonly summarizer: Summarizer;
}

export async function summarizeHeadless(
  target: Target,
  headless: Headless,
  focus: string,
  fork: boolean,
): Promise<void> {
  const { app, session } = target;
  const program = PROGRAMS[session.agent];
  if (!program) throw new Error('This agent cannot be started from here.');
  try {
    const executable = await executableOf(program).catch(async (error: unknown) => {
      // The hand-over needs no executable, and those who use the agent's extension often have none.
      throw !fork && (await headless.holderOf(session)) ? new SessionOpenError() : error;
    });
    const done = await waiting(app, `${program.name} is summarizing ${fork ? 'a copy' : 'the session'}`, (signal) => {
      const launch = { executable, cwd: workingFolder(session), env: process.env, signal };
      return summarize(headless, { session, focus, fork, launch, eventsOf: eventsOf(target) });
    });
    if (!done) return;
    const compacted = app.sessions.get(sessionKey(session.agent, done.id)) ?? session;
    if (fork) await inheritPins(app.globalStorage, session.key, compacted);
    const open = { title: fork ? 'Open the Copy' : 'Open Session', run: () => openInAgent(compacted) };
    report(app, compacted, done.event, fork ? 'A copy is summarized' : 'Summarized', open);
  } catch (error) {
    if (!(error instanceof SessionOpenError)) throw error;
    await handOver(target, focus);
  }
}

/** Never types: by the time that keys arrive, a terminal may hold a shell, or the agent a question. */
export async function handOver(target: Target, focus: string): Promise<void> {
  const { app, session, summarizer } = target;
  const nextSummary = expectSummary(eventsOf(target), session.id);
  const holder = await summarizer.headless?.holderOf(session);
  const { clipboard, steps } = planHandOver(summarizer, holder, focus);
  await vscode.env.clipboard.writeText(clipboard);
  const place = await reveal(session, summarizer, holder);
  const event = await waiting(app, `In ${place}, ${steps}`, nextSummary);
  if (!event) return;
  if (event.outcome !== 'done') throw new Error(`The agent did not compact: ${event.reason ?? event.outcome}`);
  if ((await summarizer.headless?.holderOf(session))?.isShared) {
    throw new Error('The session is open twice. Only the one in which you sent the command has the summary.');
  }

  const pins = takesFocus(summarizer, holder) ? [] : await loadPins(app.globalStorage, session.key);
  const copyPins = { title: 'Copy Pins', run: () => vscode.env.clipboard.writeText(pins.join('\n')) };
  if (pins.length > 0) report(app, session, event, 'Summarized without your pins', copyPins);
  else report(app, session, event, 'Summarized');
}

function eventsOf({ app, session }: Target): EventsOf {
  return (id) => app.sessions.get(sessionKey(session.agent, id))?.reading.events ?? [];
}
