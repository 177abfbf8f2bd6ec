import * as vscode from 'vscode';
import { version } from '../../package.json';
import type { Session } from '../engine/session';
import type { App } from './app';
import { registerCommand } from './command';

const NEWEST_EVENTS = 10;

export function register(app: App): void {
  registerCommand(app, 'showLog', () => app.log.show());
  registerCommand(app, 'copyDiagnostics', async () => {
    await vscode.env.clipboard.writeText(JSON.stringify(diagnostics(app), undefined, 2));
    void vscode.window.showInformationMessage(
      'Copied the diagnostics. They hold figures, but no messages, titles or paths.',
    );
  });
}

function diagnostics({ configuration: { settings, problems }, sessions }: App): object {
  return {
    manometer: version,
    editor: `${vscode.env.appName} ${vscode.version}`,
    platform: `${process.platform} ${process.arch}`,
    remote: vscode.env.remoteName ?? null,
    trusted: vscode.workspace.isTrusted,
    folders: vscode.workspace.workspaceFolders?.length ?? 0,
    settings: { ...settings, models: Object.entries(settings.models).map(([id, limits]) => [bareModel(id), limits]) },
    settingProblems: problems,
    sessions: sessions.all.map((session) => figuresOf(session, session === sessions.shown)),
  };
}

/** A failure's reason comes from a provider or a file system, and may quote a message or a path. */
function figuresOf({ agent, mode, parentId, updatedAt, problem, reading }: Session, shown: boolean): object {
  const events = reading.events.slice(-NEWEST_EVENTS).map((event) => ({ ...event, reason: undefined }));
  const facts = { agent, mode, shown, subAgent: parentId !== undefined, stale: problem !== undefined };
  return { ...facts, updated: new Date(updatedAt).toISOString(), ...reading, model: bareModel(reading.model), events };
}

/** A local model's id can be its path, and a Bedrock ARN holds an account number. */
function bareModel(id: string | undefined): string | undefined {
  return id?.split(/[\\/]/).at(-1);
}
