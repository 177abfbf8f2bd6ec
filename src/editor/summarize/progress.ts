import * as vscode from 'vscode';
import { type CompactionEvent, savedPercent } from '../../engine/events';
import { shortChange } from '../../engine/format';
import type { Session } from '../../engine/session';
import type { App } from '../app';
import { showFailure } from '../command';

const TIMEOUT_SETTING = 'manometer.summarizeTimeoutSeconds';
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Shows progress. The signal aborts at the time-out, on Cancel and when the window closes. Undefined if cancelled. */
export async function waiting<T>(
  app: App,
  title: string,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T | undefined> {
  const configured = Number(vscode.workspace.getConfiguration().get(TIMEOUT_SETTING));
  const seconds =
    configured > 0 ? configured : Number(vscode.workspace.getConfiguration().inspect(TIMEOUT_SETTING)?.defaultValue);
  const stop = new AbortController();
  const late = new Error(`No summary appeared within ${seconds} s. The limit is ${TIMEOUT_SETTING}.`);
  const timer = setTimeout(() => stop.abort(late), Math.min(seconds * 1000, LONGEST_TIMER_MS));
  app.context.subscriptions.push({ dispose: () => stop.abort() });
  try {
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    return await vscode.window.withProgress(options, (_progress, token) => {
      token.onCancellationRequested(() => stop.abort());
      return work(stop.signal);
    });
  } catch (error) {
    if (stop.signal.aborted && error === stop.signal.reason && error !== late) return undefined;
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

interface Action extends vscode.MessageItem {
  run(): Thenable<unknown>;
}

export function report(app: App, { key }: Session, event: CompactionEvent, what: string, ...actions: Action[]): void {
  const forgotten: Action = {
    title: 'What Was Forgotten',
    run: () => vscode.commands.executeCommand('manometer.showForgotten', { key, eventId: event.id }),
  };
  const message = `${what}: ${shortChange(event)}, ${savedPercent(event)}% saved.`;
  app.log.info(`${key}: ${message}`);
  Promise.resolve(vscode.window.showInformationMessage(message, ...actions, forgotten))
    .then((action) => action?.run())
    .catch(showFailure);
}
