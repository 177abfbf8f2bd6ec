import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { fields, text } from '../../agents/narrow';
import { sessionTitle, shortTokens } from '../../engine/format';
import type { Session } from '../../engine/session';
import type { ExportedChat } from '../../monitor/chat-jobs';
import { expectedTokens } from '../../summarize/expected';
import type { App, Remedy } from '../app';
import { plainNotice } from '../plain-text';
import { report, waiting } from '../summarize/progress';
import type { FocusedChat } from './focused-chat';
import { sessionUri } from './session-uri';
import { supports } from './version';

const OPEN_CHAT = 'workbench.action.chat.open';
/** Copilot has this command exactly when it knows `/compact`. Otherwise it would take that for a prompt. */
const COPILOT_COMPACT = 'github.copilot.chat.compact';
const BUSY = 'This chat is busy. Let its answer finish, or stop it, and try again.';
const OPENING = { tries: 25, pauseMs: 200 };

/** Every chat command goes to whichever chat last had the focus, so each is preceded by a call of this. */
type Aim = () => Promise<ExportedChat>;

export function summarizeChat(app: App, session: Session, focused: FocusedChat): Remedy {
  return {
    id: 'summarize',
    label: `Summarize: about ${shortTokens(expectedTokens(session.reading, session.agent))}, one model call`,
    detail: 'Copilot replaces the history with a summary.',
    takesFocus: true,
    async run(focus) {
      const title = plainNotice(`Summarizing "${sessionTitle(session)}"`);
      const done = await waiting(app, title, (signal) => summarize(session, focused, focus, signal));
      if (!done) return;
      const event = done.session?.reading.events.at(-1);
      if (event?.outcome === 'done') report(app, session, event, 'Summarized');
      else void vscode.window.showInformationMessage('Summarized. The gauge follows when VS Code saves the chat.');
    },
  };
}

/** The result has no session if the user has turned to another chat meanwhile. */
async function summarize(
  { id }: Session,
  focused: FocusedChat,
  focus: string,
  signal: AbortSignal,
): Promise<Pick<ExportedChat, 'session'>> {
  if (!(await vscode.commands.getCommands()).includes(COPILOT_COMPACT))
    throw new Error('Copilot Chat is not running, or is too old to have /compact.');
  const aim: Aim = () => bringToFocus(id, focused);
  const { running, mode } = await aim();
  // A message sent now would be queued, or would cancel a question that the agent is waiting on.
  if (running) throw new Error(BUSY);
  if (!supports('preserveInput') && hasDraft())
    throw new Error('This version of VS Code would overwrite your unsent message. Send or clear it first.');
  signal.throwIfAborted();

  const result = await inAgentMode(mode, aim, (options) => sendCompact(focus, options, aim, signal));
  const { sessionId = id, summary } = fields(fields(result).metadata);
  if (sessionId !== id) throw new Error('Another chat got the /compact command instead. This one is unchanged.');
  const chat = await focused.read();
  const own = chat?.sessionId === id ? chat : undefined;
  if (text(fields(summary).text)) return { session: own?.session };
  signal.throwIfAborted();
  throw new Error(`Copilot did not summarize this chat, and its history is unchanged. ${own?.remark ?? ''}`);
}

/** A chat that is not in front is opened as an editor. */
async function bringToFocus(id: string, focused: FocusedChat): Promise<ExportedChat> {
  for (let tried = 0; tried < OPENING.tries; tried++) {
    const chat = await focused.read();
    if (chat?.sessionId === id) return chat;
    // A first turn names its session only when it ends.
    if (tried > 0 && chat?.running && !chat.sessionId) throw new Error(BUSY);
    if (tried === 0) await vscode.commands.executeCommand('vscode.open', sessionUri(id), { preview: false });
    else await delay(OPENING.pauseMs);
  }
  throw new Error('This chat could not be opened. Open it yourself, and send /compact.');
}

function hasDraft(): boolean {
  return vscode.workspace.textDocuments.some((input) => input.uri.scheme === 'chatSessionInput' && input.getText());
}

/** In Ask and Edit mode `/compact` is an ordinary prompt. A custom agent counts as agent mode, and is left selected. */
async function inAgentMode<T>(mode: string | undefined, aim: Aim, send: (options: object) => Promise<T>): Promise<T> {
  if (mode === undefined || mode === 'agent') return send({});
  try {
    return await send({ mode: 'agent' });
  } finally {
    await aim();
    await vscode.commands.executeCommand(OPEN_CHAT, { mode });
  }
}

/** Resolves to the request's result, or to nothing once `signal` has stopped it. */
async function sendCompact(focus: string, options: object, aim: Aim, signal: AbortSignal): Promise<unknown> {
  const query = `/compact ${focus}`.trim();
  const answered = new AbortController();
  const stopped = once(signal, 'abort', { signal: answered.signal }).then(async () => {
    if ((await aim()).running) await vscode.commands.executeCommand('workbench.action.chat.cancel');
  });
  const request = { ...options, query, preserveInput: true, blockOnResponse: true };
  return Promise.race([vscode.commands.executeCommand(OPEN_CHAT, request), stopped]).finally(() => answered.abort());
}
