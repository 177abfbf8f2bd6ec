import * as vscode from 'vscode';
import { vscodeChat } from '../../agents/vscode-chat';
import { type Detail, describeThread } from '../../engine/detail';
import type { ForgottenItem } from '../../engine/forgotten';
import { oneLine } from '../../engine/format';
import type { Session } from '../../engine/session';
import { keyOf, sessionId } from '../../managed/address';
import { forgottenIn } from '../../managed/archives';
import type { Chats } from '../../managed/chats';
import type { ManagedSession } from '../../managed/session';
import type { App } from '../app';
import type { SessionSource } from '../sessions';

/** Lets each managed chat stand in for the watched one, for as long as it is on a managed model. */
export class ManagedSource implements SessionSource, vscode.Disposable {
  sessions: readonly Session[] = [];

  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changed.event;
  readonly #app: App;
  readonly #chats: Chats;

  constructor(app: App, chats: Chats) {
    this.#app = app;
    this.#chats = chats;
  }

  update(): void {
    const sessions = this.#chats.sessions.flatMap((managed) => this.#describe(managed) ?? []);
    if (sessions.length === this.sessions.length && sessions.every((session, i) => session === this.sessions[i]))
      return;
    this.sessions = sessions;
    this.#changed.fire();
  }

  async detail(key: string): Promise<Detail | undefined> {
    const view = this.#chats.get(key)?.ledger.view;
    return view && describeThread(view.thread, view.reading, this.#app.configuration.settings);
  }

  async entryText(key: string, entryId: string): Promise<string | undefined> {
    return this.#chats.get(key)?.ledger.view?.thread.entries.find(({ id }) => id === entryId)?.text;
  }

  async forgotten(key: string, eventId: string): Promise<readonly ForgottenItem[]> {
    const dir = this.#chats.get(key)?.ledger.store.dir;
    return dir ? forgottenIn(dir, eventId) : [];
  }

  dispose(): void {
    this.#changed.dispose();
  }

  #describe({ address, thread, ledger: { view } }: ManagedSession): Session | undefined {
    if (!thread || !view) return undefined;
    const key = keyOf(address);
    const watched = this.#app.monitor.sessions.find((session) => session.key === key);
    // The chat's file lags, so it overrules a managed request only if it was written after it.
    if (watched && !watched.viaManometer && watched.updatedAt > thread.updatedAt) return undefined;

    const title = watched?.title ?? oneLine(thread.entries.find(({ kind }) => kind === 'user')?.text ?? '');
    const known = this.sessions.find((session) => session.key === key);
    if (known?.reading === view.reading && known.title === title && known.file === watched?.file) return known;
    return {
      key,
      title,
      id: sessionId(address),
      parentId: address.scope ? address.chatId : undefined,
      agent: vscodeChat.id,
      agentName: vscodeChat.name,
      mode: 'managed',
      cwd: watched?.cwd,
      file: watched?.file,
      lastUserAt: thread.lastUserAt,
      updatedAt: thread.updatedAt,
      reading: view.reading,
    };
  }
}
