import path from 'node:path';
import { AGENTS } from '../agents';
import type { LogRoot, Place } from '../agents/agent';
import { belongsHere, type FoundLog, newestFirst } from '../logs/discover';
import { RootWatcher } from './root-watcher';

export interface FinderListener {
  /** A log of this workspace is there, has changed or is gone. `live` is false for those found at the start. */
  onLog(file: string, live: boolean): void;
  onProblem(message: string): void;
}

const MOST_OLD_LOGS = 100;
/** Old logs are looked at in slices this long, so that a live session never waits for them. */
const SLICE_MS = 40;

/** Finds the logs of a workspace, newest first, and then reports each change to them. */
export class Finder {
  readonly #place: Place;
  readonly #listener: FinderListener;
  readonly #watchers = new Map<LogRoot, RootWatcher>();
  readonly #belongs = new Map<string, boolean>();
  readonly #logOfCompanion = new Map<string, FoundLog>();
  /** Oldest first. */
  #backlog: FoundLog[] = [];
  #nextSlice: NodeJS.Immediate | undefined;

  constructor(place: Place, listener: FinderListener) {
    this.#place = place;
    this.#listener = listener;
    for (const agent of AGENTS) {
      for (const root of agent.roots(place)) {
        const watcher = new RootWatcher(agent, root, {
          onLog: (log) => this.#offer(log, true),
          onRestart: (logs) => this.#offerOld(logs),
          onOther: (file) => this.#otherChanged(file),
          onProblem: (message) => listener.onProblem(message),
        });
        this.#watchers.set(root, watcher);
      }
    }
    this.#offerOld([...this.#watchers.values()].flatMap((watcher) => watcher.start()));
  }

  dispose(): void {
    clearImmediate(this.#nextSlice);
    for (const watcher of this.#watchers.values()) watcher.dispose();
  }

  #offerOld(logs: readonly FoundLog[]): void {
    clearImmediate(this.#nextSlice);
    this.#backlog = [...this.#backlog, ...logs].sort(newestFirst).reverse();
    this.#offerSlice(MOST_OLD_LOGS);
  }

  #offerSlice(wanted: number): void {
    const until = performance.now() + SLICE_MS;
    let left = wanted;
    while (left > 0 && performance.now() < until) {
      const log = this.#backlog.pop();
      if (!log) return;
      if (this.#offer(log, false)) left--;
    }
    if (left > 0) this.#nextSlice = setImmediate(() => this.#offerSlice(left));
    else this.#backlog = [];
  }

  #offer(log: FoundLog, live: boolean): boolean {
    const belongs = this.#belongs.get(log.file) ?? this.#decide(log);
    if (belongs) this.#listener.onLog(log.file, live);
    if (log.modifiedAt === 0) this.#belongs.delete(log.file);
    return belongs === true;
  }

  #decide(log: FoundLog): boolean | undefined {
    let belongs: boolean | undefined;
    try {
      belongs = belongsHere(log, this.#place);
    } catch {
      // Gone, or not readable yet. Its next change asks again.
    }
    if (belongs !== undefined) this.#belongs.set(log.file, belongs);
    if (belongs) this.#watchers.get(log.root)?.keep(log.file);
    if (belongs !== false)
      for (const file of log.agent.companions?.(log.file) ?? []) this.#logOfCompanion.set(file, log);
    return belongs;
  }

  #otherChanged(file: string): void {
    const log = this.#logOfCompanion.get(file);
    if (log) this.#offer(log, true);
    // A folder that is moved away takes its logs along without an event for each.
    for (const [known, belongs] of this.#belongs) {
      if (belongs && known.startsWith(file + path.sep)) this.#listener.onLog(known, true);
    }
  }
}
