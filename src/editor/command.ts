import * as vscode from 'vscode';
import { fields, text } from '../agents/narrow';
import type { Session } from '../engine/session';
import { causeOf } from '../errors';
import type { App } from './app';
import { plainNotice } from './plain-text';

export const NO_SESSION = 'There is no agent session in this workspace yet.';

/** Registers `manometer.<name>`. A failure becomes a message, never an unhandled error. */
export function registerCommand(app: App, name: string, run: (argument: unknown) => unknown): void {
  const guarded = async (argument: unknown): Promise<unknown> => {
    try {
      return await run(argument);
    } catch (error) {
      app.log.error(`The command ${name} failed.`);
      showFailure(error);
      return undefined;
    }
  };
  app.context.subscriptions.push(vscode.commands.registerCommand(`manometer.${name}`, guarded));
}

export function showFailure(error: unknown): void {
  void vscode.window.showErrorMessage(`Manometer: ${plainNotice(causeOf(error))}`);
}

/** The session that a command's `{ key }` argument names, or else the one shown. */
export function targetSession({ sessions }: App, argument: unknown): Session {
  const key = text(fields(argument).key);
  const session = key === undefined ? sessions.shown : sessions.get(key);
  if (!session) throw new Error(key === undefined ? NO_SESSION : 'That session is gone.');
  return session;
}

export function requireTrust(): void {
  if (!vscode.workspace.isTrusted) throw new Error('This workspace is not trusted, so Manometer only watches.');
}
