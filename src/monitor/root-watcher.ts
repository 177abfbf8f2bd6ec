import { existsSync, type FSWatcher, watch } from 'node:fs';
import path from 'node:path';
import type { Agent, LogRoot } from '../agents/agent';
import { causeOf, errorCode } from '../errors';
import { type FoundLog, listLogs, modifiedTime } from '../logs/discover';

export interface RootListener {
  /** A log appeared, changed or went. */
  onLog(log: FoundLog): void;
  /** The root was made, replaced or removed, and now holds these. */
  onRestart(logs: FoundLog[]): void;
  /** Any other name in a watched folder changed. `renamed` is true where it came or went. */
  onOther(file: string, renamed: boolean): void;
  onProblem(message: string): void;
}

/** Watches are a scarce resource on Linux, and some agents keep a folder for each session. */
const NEWEST_DIRS_WATCHED = 64;
/** The nearest folders above the root that exist. They show the root, or the agent's home, coming and going. */
const ANCESTORS_WATCHED = 2;

/** Reports changes under one root from file system events alone. The root may come and go. */
export class RootWatcher {
  readonly #agent: Agent;
  readonly #root: LogRoot;
  readonly #listener: RootListener;
  readonly #watchers = new Map<string, FSWatcher>();
  readonly #ancestors: FSWatcher[] = [];

  constructor(agent: Agent, root: LogRoot, listener: RootListener) {
    this.#agent = agent;
    this.#root = root;
    this.#listener = listener;
  }

  /** Returns the logs that are there already. */
  start(): FoundLog[] {
    for (const watcher of this.#ancestors.splice(0)) watcher.close();
    this.#unwatch(this.#root.dir);
    const missing = this.#watchAncestors();
    // A folder that was made just before its parent's watch began sends no event.
    return missing !== undefined && existsSync(missing) ? this.start() : this.#scan([]);
  }

  /** Watches a log's folder however old it is, because its session can be resumed. */
  keep(file: string): void {
    this.#watchDir(path.dirname(file));
  }

  /** Returns the highest folder on the way to the root that does not exist. */
  #watchAncestors(): string | undefined {
    let missing: string | undefined;
    let watched = 0;
    for (let dir = this.#root.dir; watched < ANCESTORS_WATCHED && dir !== path.dirname(dir); dir = path.dirname(dir)) {
      const [parent, child] = [path.dirname(dir), path.basename(dir)];
      if (!existsSync(parent)) {
        missing = parent;
        continue;
      }
      watched++;
      const watcher = this.#watch(parent, (name, renamed) => renamed && name === child && this.#restart());
      if (watcher) this.#ancestors.push(watcher);
    }
    return missing;
  }

  #restart(): void {
    this.#listener.onOther(this.#root.dir, true);
    this.#listener.onRestart(this.start());
  }

  #scan(below: readonly string[]): FoundLog[] {
    const top = path.join(this.#root.dir, ...below);
    this.#watchDir(top);
    const { logs, dirs } = listLogs(this.#agent, this.#root, below);
    const newest = [...dirs].sort((a, b) => b[1] - a[1]).slice(0, NEWEST_DIRS_WATCHED);
    const late = newest.filter(([dir]) => this.#watchDir(dir));
    // A folder that was just made can fill between its listing and the start of its watch.
    return below.length > 0 && late.length > 0 ? this.#scan(below) : logs;
  }

  /** Whether a new watch began. */
  #watchDir(dir: string): boolean {
    const watcher = this.#watchers.has(dir)
      ? undefined
      : this.#watch(dir, (name, renamed) => this.#changed(dir, name, renamed));
    if (watcher) this.#watchers.set(dir, watcher);
    return watcher !== undefined;
  }

  #watch(dir: string, onChange: (name: string, renamed: boolean) => void): FSWatcher | undefined {
    try {
      // Windows reports the removal of a watched folder as an error. The parent's watch reports it too.
      return watch(dir, (type, name) => name && onChange(name, type === 'rename')).on('error', () => {});
    } catch (error) {
      if (errorCode(error) !== 'ENOENT')
        this.#listener.onProblem(`Cannot watch ${dir}: ${errorCode(error) ?? causeOf(error)}`);
      return undefined;
    }
  }

  #unwatch(top: string): void {
    for (const [dir, watcher] of this.#watchers) {
      if (dir !== top && !dir.startsWith(top + path.sep)) continue;
      watcher.close();
      this.#watchers.delete(dir);
    }
  }

  #changed(dir: string, name: string, renamed: boolean): void {
    const file = path.join(dir, name);
    const relative = path.relative(this.#root.dir, file).split(path.sep);
    if (this.#root.isLog(relative)) {
      this.#listener.onLog({ file, modifiedAt: modifiedTime(file), agent: this.#agent, root: this.#root });
      return;
    }
    this.#listener.onOther(file, renamed);
    if (!this.#root.enters(relative)) return;
    // A watch does not outlive its folder, even when another of the same name takes its place.
    if (renamed) this.#unwatch(file);
    if (!this.#watchers.has(file)) for (const log of this.#scan(relative)) this.#listener.onLog(log);
  }
}
