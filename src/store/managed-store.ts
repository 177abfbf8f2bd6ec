import { statSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as v from 'valibot';
import type { Anchor } from '../engine/anchors';
import type { CompactionEvent } from '../engine/events';
import { EMPTY_STATE, type LadderState, LadderStateSchema } from '../engine/layers/state';
import { errorCode } from '../errors';
import { loadAnchors, saveAnchors } from './anchors';
import { type Journal, readJournal, type StoredThread, writeJournal } from './managed-journal';
import { makePrivateDir, readStored, type StoredFormat, writeStored } from './stored-file';

/** Its holder renews a lease at half this age, so only a dead or frozen window loses one. */
const LEASE_MS = 10_000;
const LEASE_POLL_MS = 50;
export const JOURNAL_FILE = 'thread.jsonl';
const STATE_FILE = 'state.json';

const STATE: StoredFormat<{ ladder: LadderState; running?: CompactionEvent }> = {
  version: 1,
  schema: v.object({ ladder: LadderStateSchema, running: v.optional(LadderStateSchema.entries.events.item) }),
};

/**
 * The files of one managed thread, and a copy of them in memory. Write only while holding the lease. The small
 * operations of each call are synchronous, because a trip to the thread pool costs several times what they do.
 */
export class ManagedStore {
  state: LadderState = EMPTY_STATE;
  /** A summary that somebody has started. Whoever finds it while holding the lease knows that they died. */
  running: CompactionEvent | undefined;
  anchors: readonly Anchor[] = [];

  readonly #onDamage: (setAsideAs: string) => void;
  #journal: Journal | undefined;
  /** Of each file, as it was when last read or written here. */
  readonly #stamps = new Map<string, string>();

  constructor(
    readonly dir: string,
    onDamage: (setAsideAs: string) => void,
  ) {
    this.#onDamage = onDamage;
  }

  get thread(): StoredThread | undefined {
    return this.#journal?.thread;
  }

  /** False once another window has written, or the files were deleted. */
  get isCurrent(): boolean {
    return [JOURNAL_FILE, STATE_FILE].every((name) => this.#stamps.get(name) === this.#stamp(name));
  }

  /** Reads what has changed on disk. */
  async refresh(): Promise<void> {
    await this.#readIfChanged(JOURNAL_FILE, async (file) => {
      this.#journal = await readJournal(file, this.#onDamage);
      this.anchors = await loadAnchors(this.dir, this.#onDamage);
    });
    await this.#readIfChanged(STATE_FILE, async (file) => {
      const stored = await readStored(file, STATE, this.#onDamage);
      this.state = stored?.ladder ?? EMPTY_STATE;
      this.running = stored?.running;
    });
  }

  /** Runs `work` as the only writer across windows, on what the last writer left. */
  async withLease<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const release = await this.#lease(signal);
    try {
      await this.refresh();
      return await work();
    } finally {
      try {
        release();
      } catch {
        // A lease that expired, or whose folder was deleted, is no longer ours to release.
      }
    }
  }

  async saveThread(thread: StoredThread): Promise<void> {
    await writeJournal(path.join(this.dir, JOURNAL_FILE), this.#journal, thread);
    this.#journal = { thread, isWhole: true };
    this.#stamps.set(JOURNAL_FILE, this.#stamp(JOURNAL_FILE));
  }

  /** One atomic replacement, which is what commits a compaction. */
  async saveState(state: LadderState, running?: CompactionEvent): Promise<void> {
    if (state === this.state && running === this.running) return;
    await writeStored(path.join(this.dir, STATE_FILE), STATE, { ladder: state, running });
    this.state = state;
    this.running = running;
    this.#stamps.set(STATE_FILE, this.#stamp(STATE_FILE));
  }

  async saveAnchors(anchors: readonly Anchor[]): Promise<void> {
    if (anchors === this.anchors) return;
    await saveAnchors(this.dir, anchors);
    this.anchors = anchors;
  }

  async #lease(signal: AbortSignal | undefined): Promise<() => void> {
    // It hooks into `fs` and the process's exit as it loads, which a window without managed chats is spared.
    const { lockSync } = await import('proper-lockfile');
    const lockfilePath = path.join(this.dir, 'lease');
    for (;;) {
      try {
        // A holder that loses its lease finds out from `isCurrent`, before it commits.
        return lockSync(this.dir, { lockfilePath, realpath: false, stale: LEASE_MS, onCompromised: () => {} });
      } catch (error) {
        if (errorCode(error) === 'ENOENT') await makePrivateDir(this.dir);
        else if (errorCode(error) === 'ELOCKED') await delay(LEASE_POLL_MS, undefined, { signal });
        else throw error;
      }
    }
  }

  /** The stamp is taken first, so that a write during the read is noticed the next time. */
  async #readIfChanged(name: string, read: (file: string) => Promise<void>): Promise<void> {
    const stamp = this.#stamp(name);
    if (stamp === this.#stamps.get(name)) return;
    await read(path.join(this.dir, name));
    // A damaged file has been set aside by now.
    this.#stamps.set(name, this.#stamp(name) && stamp);
  }

  #stamp(name: string): string {
    const stats = statSync(path.join(this.dir, name), { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : '';
  }
}
