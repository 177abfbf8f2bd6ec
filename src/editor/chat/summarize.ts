import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { fields, text } from '../../agents/narrow';
import { savedPercent } from '../../engine/events';
import { sessionTitle, shortTokens } from '../../engine/format';
import type { Session } from '../../engine/session';
import type { ExportedChat } from '../../monitor/chat-jobs';
import type { Remedy } from '../app';
import { plainNotice } from '../plain-text';
import type { FocusedChat } from './focused-chat';
import { sessionUri } from './session-uri';
import { supports } from './version';

const OPEN_CHAT = 'workbench.action.chat.open';
/** Copilot has this command exactly when it knows `/compact`. Otherwise it would take that for a prompt. */
const COPILOT_COMPACT = 'github.copilot.chat.compact';
const OPENING = { tries: 25, pauseMs: 200 };

export function summarizeChat(session: Session, focused: FocusedChat): Remedy {
  return {
    id: 'summarize',
    label: 'Summarize: Copilot replaces the history with a summary, in one model call',
    takesFocus: true,
    async run(focus) {
      const title = `Summarizing "${plainNotice(sessionTitle(session))}"`;
      const report = await vscode.window.withProgress(
        { location: vscode.ProgressLocation.Notification, title, cancellable: true },
        (_, cancellation) => summarize(session, focused, focus, cancellation),
      );
      void vscode.window.showInformationMessage(plainNotice(report));
    },
  };
}

/** Resolves to what the user is told. */
async function summarize(
  session: Session,
  focused: FocusedChat,
  focus: string,
  cancellation: vscode.CancellationToken,
): Promise<string> {
  const cancelled = 'Summarizing was cancelled. The chat keeps its history.';
  if (!(await vscode.commands.getCommands()).includes(COPILOT_COMPACT))
    throw new Error('Copilot Chat is not running, or is too old to have /compact.');
  const { running, mode } = await bringToFocus(session, focused);
  // A message sent now would be queued, or would cancel a question that the agent is waiting on.
  if (running) throw new Error('This chat is busy. Let its answer finish, or stop it, and try again.');
  if (!supports('preserveInput') && hasDraft())
    throw new Error('This version of VS Code would overwrite your unsent message. Send or clear it first.');
  if (cancellation.isCancellationRequested) return cancelled;

  const stopping = cancellation.onCancellationRequested(() => stop(session, focused));
  const result = await sendCompact(focus, mode).finally(() => stopping.dispose());
  const { sessionId = session.id, summary } = fields(fields(result).metadata);
  const chat = await focused.read();
  if (sessionId !== session.id)
    throw new Error('Another chat got the /compact command instead. This one is unchanged.');

  const own = chat?.sessionId === session.id ? chat : undefined;
  if (text(fields(summary).text)) return describeGain(own?.session);
  if (cancellation.isCancellationRequested) return cancelled;
  throw new Error(`Copilot did not summarize this chat, and its history is unchanged. ${own?.remark ?? ''}`);
}

/** `/compact` goes to whichever chat last had the focus. Any other is opened as an editor first. */
async function bringToFocus({ id }: Session, focused: FocusedChat): Promise<ExportedChat> {
  for (let tried = 0; tried < OPENING.tries; tried++) {
    const chat = await focused.read();
    if (chat?.sessionId === id) return chat;
    // A first turn names its session only when it ends.
    if (tried > 0 && chat?.running && !chat.sessionId) return chat;
    if (tried === 0) await vscode.commands.executeCommand('vscode.open', sessionUri(id), { preview: false });
    else await delay(OPENING.pauseMs);
  }
  throw new Error('This chat could not be opened. Open it yourself, and send /compact.');
}

function hasDraft(): boolean {
  return vscode.workspace.textDocuments.some((input) => input.uri.scheme === 'chatSessionInput' && input.getText());
}

/** Outside agent mode `/compact` is an ordinary prompt, so the chat is put in that mode for the one request. */
async function sendCompact(focus: string, mode = 'agent'): Promise<unknown> {
  const request = { query: `/compact ${focus}`.trim(), preserveInput: true, blockOnResponse: true };
  if (mode === 'agent') return vscode.commands.executeCommand(OPEN_CHAT, request);
  try {
    return await vscode.commands.executeCommand(OPEN_CHAT, { ...request, mode: 'agent' });
  } finally {
    await vscode.commands.executeCommand(OPEN_CHAT, { mode });
  }
}

/** The cancel command, too, goes to the focused chat, and the user may have moved on to another. */
async function stop(session: Session, focused: FocusedChat): Promise<void> {
  await bringToFocus(session, focused);
  await vscode.commands.executeCommand('workbench.action.chat.cancel');
}

function describeGain(session: Session | undefined): string {
  const event = session?.reading.events.at(-1);
  if (event?.outcome !== 'done') return 'Copilot summarized the chat. The gauge follows when VS Code saves it.';
  const change = `${shortTokens(event.before)} → ~${shortTokens(event.after)} tokens`;
  return `Copilot summarized the chat: ${change}, ${savedPercent(event)}% saved.`;
}
