import * as vscode from 'vscode';
import { currentPlace } from '../agents/place';
import { sharedByWindows } from '../agents/vscode-chat/roots';
import type { MonitorConfig } from '../monitor/protocol';
import type { App } from './app';
import { Configuration } from './configuration';
import { Monitor } from './monitor';
import { Sessions } from './sessions';

export function createApp(context: vscode.ExtensionContext): App {
  const log = vscode.window.createOutputChannel('Manometer', { log: true });
  const configuration = new Configuration(log);
  const globalStorage = context.globalStorageUri.fsPath;
  const ownStorage = context.storageUri && sharedByWindows(context.storageUri.fsPath);
  const workspaceStorage = ownStorage ?? globalStorage;
  const monitorConfig = (): MonitorConfig => ({
    place: currentPlace(foldersOnDisk(), { workspaceStorage: ownStorage, globalStorage }),
    settings: configuration.settings,
    workspaceStorage,
    globalStorage,
  });
  const monitor = new Monitor(context.asAbsolutePath('dist/worker.js'), monitorConfig, log);
  const sessions = new Sessions(context.workspaceState);
  sessions.add(monitor);

  context.subscriptions.push(
    configuration.onDidChange(() => monitor.jobs.useSettings(configuration.settings)),
    vscode.workspace.onDidChangeWorkspaceFolders(() => monitor.restart()),
    sessions.onDidChange(() => monitor.show(sessions.shown?.key)),
    monitor,
    sessions,
    configuration,
    log,
  );
  return { context, log, configuration, sessions, monitor, workspaceStorage, globalStorage, remedies: [] };
}

function foldersOnDisk(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).flatMap(({ uri }) => (uri.scheme === 'file' ? [uri.fsPath] : []));
}
