import * as vscode from 'vscode';
import type { Detail } from '../engine/detail';
import type { ForgottenItem } from '../engine/forgotten';
import type { Session } from '../engine/session';

/** Somewhere that sessions come from: the monitor, the managed models, the demo. */
export interface SessionSource {
  /** A session that has not changed stays the same object. */
  readonly sessions: readonly Session[];
  readonly onDidChange: vscode.Event<void>;
  detail(key: string): Promise<Detail | undefined>;
  entryText(key: string, entryId: string): Promise<string | undefined>;
  forgotten(key: string, eventId: string): Promise<readonly ForgottenItem[]>;
}

const PICKED = 'pickedSession';

/** All sessions of this window, and which of them is shown. */
export class Sessions implements vscode.Disposable {
  /** The one that the user last wrote to comes first. */
  all: readonly Session[] = [];

  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changed.event;
  readonly #sources = new Map<SessionSource, vscode.Disposable>();
  #owners = new Map<string, { session: Session; source: SessionSource }>();
  readonly #state: vscode.Memento;
  #pickedKey: string | undefined;

  /** `state` carries the pick over a reload. */
  constructor(state: vscode.Memento) {
    this.#state = state;
    this.#pickedKey = state.get(PICKED);
  }

  /** The session that the user picked, or else the one they last wrote to. An agent's own activity never moves it. */
  get shown(): Session | undefined {
    return this.picked ?? this.all.find((session) => session.parentId === undefined);
  }

  get picked(): Session | undefined {
    return this.#pickedKey === undefined ? undefined : this.get(this.#pickedKey);
  }

  /** Undefined goes back to following the user. */
  pick(key: string | undefined): void {
    this.#pickedKey = key;
    void this.#state.update(PICKED, key);
    this.#changed.fire();
  }

  get(key: string): Session | undefined {
    return this.#owners.get(key)?.session;
  }

  sourceOf(key: string): SessionSource | undefined {
    return this.#owners.get(key)?.source;
  }

  /** Where two sources have the same key, the one added later stands for the session. */
  add(source: SessionSource): void {
    this.#sources.set(
      source,
      source.onDidChange(() => this.#merge()),
    );
    this.#merge();
  }

  dispose(): void {
    for (const listener of this.#sources.values()) listener.dispose();
    this.#changed.dispose();
  }

  #merge(): void {
    this.#owners = new Map(
      [...this.#sources.keys()].flatMap((source) =>
        source.sessions.map((session) => [session.key, { session, source }]),
      ),
    );
    this.all = [...this.#owners.values()]
      .map(({ session }) => session)
      .sort((a, b) => (b.lastUserAt ?? 0) - (a.lastUserAt ?? 0) || a.key.localeCompare(b.key));
    this.#changed.fire();
  }
}
