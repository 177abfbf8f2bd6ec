import * as vscode from 'vscode';
import { currentPlace } from '../../agents/place';
import { vscodeChat } from '../../agents/vscode-chat';
import { MANAGED_VENDOR } from '../../agents/vscode-chat/limits';
import { causeOf } from '../../errors';
import { Chats } from '../../managed/chats';
import type { Environment } from '../../managed/environment';
import type { App } from '../app';
import { plainNotice } from '../plain-text';
import { registerManageCommands } from './manage';
import { Provider } from './provider';
import { registerRecallTool } from './recall-tool';
import { registerRemedies } from './remedies';
import { ManagedSource } from './source';
import { Upstreams } from './upstream';

export function register(app: App): void {
  const { context, configuration, log } = app;
  const environment = createEnvironment(app, () => source.update());
  const chats = new Chats(environment);
  const source: ManagedSource = new ManagedSource(app, chats);
  const upstreams = new Upstreams();
  const provider = new Provider(environment, chats, upstreams);
  const inBackground = (work: Promise<unknown>): void =>
    void work.catch((error: unknown) => log.warn(`Managed models: ${causeOf(error)}`));
  const start = (): void => {
    if (!vscode.workspace.isTrusted) return;
    app.sessions.add(source);
    followWatched(app, chats, source, inBackground);
    inBackground(provider.announce());
    inBackground(chats.loadRecent());
  };

  registerManageCommands(app, provider);
  registerRemedies(app, chats, upstreams);
  registerRecallTool(app);
  context.subscriptions.push(
    vscode.lm.registerLanguageModelChatProvider(MANAGED_VENDOR, provider),
    vscode.workspace.onDidGrantWorkspaceTrust(start),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && inBackground(provider.announce())),
    configuration.onDidChange(() => {
      for (const { ledger } of chats.sessions) ledger.redraw();
      inBackground(provider.announce());
    }),
    provider,
    upstreams,
    source,
  );
  start();
}

function createEnvironment(app: App, changed: () => void): Environment {
  const { workspaceStorage, globalStorage } = app;
  const place = currentPlace([], { workspaceStorage: app.context.storageUri && workspaceStorage, globalStorage });
  return {
    workspaceStorage,
    globalStorage,
    changed,
    chatFolders: vscodeChat.roots(place).map(({ dir }) => dir),
    settings: () => app.configuration.settings,
    log: (level, message) => app.log[level](message),
    warn: (message) => void vscode.window.showWarningMessage(`Manometer: ${plainNotice(message)}`),
  };
}

/** A change in a chat's file is the sign that it went to another model, was deleted, or ran in another window. */
function followWatched(
  { context, monitor, sessions }: App,
  chats: Chats,
  source: ManagedSource,
  inBackground: (work: Promise<unknown>) => void,
): void {
  let onDisk = new Set<string>();
  context.subscriptions.push(
    monitor.onDidChange(() => {
      const before = onDisk;
      onDisk = new Set(
        monitor.sessions.flatMap(({ agent, file, id }) => (agent === vscodeChat.id && file ? [id] : [])),
      );
      for (const { chatId } of chats.sessions.map(({ address }) => address)) {
        inBackground(before.has(chatId) && !onDisk.has(chatId) ? chats.dropIfDeleted(chatId) : chats.load(chatId));
      }
      source.update();
    }),
    sessions.onDidChange(() => {
      const { shown } = sessions;
      if (shown?.viaManometer && !chats.get(shown.key)) inBackground(chats.load(shown.id));
    }),
  );
}
