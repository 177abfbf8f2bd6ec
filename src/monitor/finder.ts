import path from 'node:path';
import { AGENTS } from '../agents';
import type { LogRoot, Place } from '../agents/agent';
import { belongsHere, type FoundLog, newestFirst, withRealFolders } from '../logs/discover';
import { MOST_LISTED } from './listing';
import { RootWatcher } from './root-watcher';

export interface FinderListener {
  /** A log of this workspace was there already. Returns whether it holds a main session. */
  onOldLog(file: string): boolean;
  /** A log of this workspace appeared, changed or went. */
  onChange(file: string): void;
  onProblem(message: string): void;
}

/** Only reading a log shows that it is a sub-agent's, so the search for main sessions needs an end of its own. */
const MOST_OLD_LOGS = 2000;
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
    this.#place = withRealFolders(place);
    this.#listener = listener;
    for (const agent of AGENTS) {
      for (const root of agent.roots(this.#place)) {
        const watcher = new RootWatcher(agent, root, {
          onLog: (log) => this.#changed(log),
          onRestart: (logs) => this.#offerOld(logs),
          onOther: (file, renamed) => this.#otherChanged(file, renamed),
          onProblem: (message) => listener.onProblem(message),
        });
        this.#watchers.set(root, watcher);
      }
    }
  }

  start(): void {
    this.#offerOld([...this.#watchers.values()].flatMap((watcher) => watcher.start()));
  }

  #offerOld(logs: readonly FoundLog[]): void {
    clearImmediate(this.#nextSlice);
    this.#backlog = [...this.#backlog, ...logs].sort(newestFirst).reverse();
    this.#offerSlice({ sessions: MOST_LISTED, logs: MOST_OLD_LOGS });
  }

  #offerSlice(left: { sessions: number; logs: number }): void {
    const until = performance.now() + SLICE_MS;
    while (left.sessions > 0 && left.logs > 0) {
      if (performance.now() >= until) {
        this.#nextSlice = setImmediate(() => this.#offerSlice(left));
        return;
      }
      const log = this.#backlog.pop();
      if (!log) return;
      if (!this.#isOwn(log)) continue;
      left.logs--;
      if (this.#listener.onOldLog(log.file)) left.sessions--;
    }
    this.#backlog = [];
  }

  #changed(log: FoundLog): void {
    if (this.#isOwn(log)) this.#listener.onChange(log.file);
    if (log.modifiedAt === 0) this.#belongs.delete(log.file);
  }

  /** A log that does not say yet is asked again at its next change. */
  #isOwn(log: FoundLog): boolean {
    const known = this.#belongs.get(log.file);
    if (known !== undefined) return known;
    const belongs = belongsHere(log, this.#place);
    if (belongs !== undefined) this.#belongs.set(log.file, belongs);
    if (belongs) this.#watchers.get(log.root)?.keep(log.file);
    if (belongs !== false)
      for (const file of log.agent.companions?.(log.file) ?? []) this.#logOfCompanion.set(file, log);
    return belongs === true;
  }

  #otherChanged(file: string, renamed: boolean): void {
    const log = this.#logOfCompanion.get(file);
    if (log) this.#changed(log);
    if (!renamed) return;
    // A folder that is moved away takes its logs along without an event for each, and a superseded log is none any more.
    for (const [known, belongs] of this.#belongs) {
      if (belongs && (known === file || known.startsWith(file + path.sep))) this.#listener.onChange(known);
    }
  }
}
