import { existsSync, type FSWatcher, watch } from 'node:fs';
import path from 'node:path';
import type { Agent, LogRoot } from '../agents/agent';
import { causeOf, errorCode } from '../errors';
import { type FoundLog, listLogs, modifiedTime } from '../logs/discover';

export interface RootListener {
  /** A log appeared, changed or went. */
  onLog(log: FoundLog): void;
  /** Any other name in a watched folder changed. */
  onOther(file: string): void;
  onProblem(message: string): void;
}

/** Watches are a scarce resource on Linux, and some agents keep a folder for each session. */
const NEWEST_DIRS_WATCHED = 64;

/** Reports changes under one root from file system events alone. The root may come and go. */
export class RootWatcher {
  readonly #agent: Agent;
  readonly #root: LogRoot;
  readonly #listener: RootListener;
  readonly #watchers = new Map<string, FSWatcher>();
  /** Waits on the nearest folder that exists while the root does not. */
  #ancestor: FSWatcher | undefined;

  constructor(agent: Agent, root: LogRoot, listener: RootListener) {
    this.#agent = agent;
    this.#root = root;
    this.#listener = listener;
  }

  /** Returns the logs that are there already. */
  start(): FoundLog[] {
    this.dispose();
    let next = this.#root.dir;
    if (existsSync(next)) return this.#scan([]);
    while (!existsSync(path.dirname(next)) && path.dirname(next) !== next) next = path.dirname(next);
    const parent = path.dirname(next);
    this.#ancestor = this.#watch(parent, () => {
      if (existsSync(next) || !existsSync(parent)) this.#restart();
    });
    return existsSync(next) ? this.start() : [];
  }

  /** Watches a log's folder however old it is, because its session can be resumed. */
  keep(file: string): void {
    this.#watchDir(path.dirname(file));
  }

  dispose(): void {
    this.#ancestor?.close();
    this.#ancestor = undefined;
    this.#unwatch(this.#root.dir);
  }

  #restart(): void {
    for (const log of this.start()) this.#listener.onLog(log);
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
    const watcher = this.#watchers.has(dir) ? undefined : this.#watch(dir, (name) => this.#changed(dir, name));
    if (watcher) this.#watchers.set(dir, watcher);
    return watcher !== undefined;
  }

  #watch(dir: string, onChange: (name: string) => void): FSWatcher | undefined {
    try {
      // Windows reports the removal of a watched folder as an error.
      return watch(dir, (_, name) => onChange(name ?? '')).on('error', () => onChange(''));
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

  #changed(dir: string, name: string): void {
    const file = path.join(dir, name);
    const relative = path.relative(this.#root.dir, file).split(path.sep);
    if (name && this.#root.isLog(relative)) {
      this.#listener.onLog({ file, modifiedAt: modifiedTime(file), agent: this.#agent, root: this.#root });
      return;
    }
    this.#listener.onOther(file);
    // A watch does not outlive its folder, even when another of the same name takes its place.
    if (dir === this.#root.dir && (name === '' || name === path.basename(dir))) {
      this.#restart();
    } else if (name && this.#root.enters(relative)) {
      this.#unwatch(file);
      for (const log of this.#scan(relative)) this.#listener.onLog(log);
    }
  }
}
