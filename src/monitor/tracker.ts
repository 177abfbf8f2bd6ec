import { isDeepStrictEqual } from 'node:util';
import type { ForgottenItem } from '../engine/forgotten';
import type { Session } from '../engine/session';
import type { Settings } from '../engine/settings';
import { causeOf, errorCode } from '../errors';
import { describeLog, keyOfLog, withSubagents } from '../logs/describe';
import type { Log } from '../logs/log-file';
import { AnchorKeeper } from './anchor-keeper';
import { Finder } from './finder';
import { kindOf } from './listing';
import { OpenLogs, type Purpose } from './open-logs';
import type { MonitorConfig, MonitorEvents } from './protocol';
import { Publisher } from './publisher';
import { Refiner } from './refiner';
import { Sweeper } from './sweeper';

/** A session read from a source that is fresher than its log, and cannot be read again. */
export interface Snapshot extends Log {
  forgotten?(eventId: string): readonly ForgottenItem[];
}

/** One write is several file system events, and one tool round several writes. */
const SETTLE_MS = 15;

/** Keeps a current session for each log of the workspace. An origin is the path of a log, or the key of a snapshot. */
export class Tracker {
  config: MonitorConfig;
  readonly warn = (message: string): void => this.#publisher.warn(message);

  readonly #publisher: Publisher;
  readonly #logs: OpenLogs;
  readonly #sweeper: Sweeper;
  readonly #refiner = new Refiner(() => this.#refreshSession(this.#publisher.shownKey), this.warn);
  readonly #snapshots = new Map<string, Snapshot>();
  /** For each session that loses usage, from when it is first shown or changes. */
  readonly #keepers = new Map<string, AnchorKeeper>();
  readonly #dirty = new Set<string>();
  #settling: NodeJS.Timeout | undefined;

  constructor(config: MonitorConfig, events: MonitorEvents) {
    this.config = config;
    this.#publisher = new Publisher(events, (origin) => this.#release(origin));
    this.#logs = new OpenLogs(config.place, (file, cause) => this.warn(`${file}: skipped, because ${cause}`));
    this.#sweeper = new Sweeper([config.workspaceStorage, config.globalStorage], this.warn);
    new Finder(config.place, {
      onOldLog: (file) => this.#refresh(file, 'once').some((session) => kindOf(session) === 'main'),
      onChange: (file) => this.#refreshSoon(file),
      onProblem: this.warn,
    }).start();
    this.#sweeper.sweep();
  }

  useSettings(settings: Settings): void {
    if (isDeepStrictEqual(settings, this.config.settings)) return;
    this.config = { ...this.config, settings };
    for (const origin of this.#publisher.origins()) this.#refresh(origin, 'once');
  }

  /** The session on screen is counted with the tokenizer, and outlasts its log. */
  show(key: string | undefined): void {
    const previous = this.#originOf(this.#publisher.shownKey);
    this.#publisher.shownKey = key;
    if (previous && this.#publisher.hasProblem(previous)) this.#refresh(previous, 'once');
    this.#refreshSession(key);
  }

  /** The freshest state of a session. */
  logOf(key: string, purpose: Purpose = 'follow'): Snapshot | undefined {
    const origin = this.#originOf(key);
    const logs = origin === undefined ? [] : withSubagents(this.#read(origin, purpose));
    const id = this.sessionOf(key)?.id;
    const log = logs.find(({ facts }) => facts.id === id) ?? logs[0];
    return log && this.#withStoredAnchors(key, log);
  }

  sessionOf(key: string): Session | undefined {
    return this.#publisher.sessionOf(key);
  }

  /** Stands for the session until its log is written again, or deleted. */
  putSnapshot(key: string, log: Snapshot): void {
    this.#snapshots.set(key, log);
    this.#refresh(key, 'follow');
  }

  #refreshSoon(file: string): void {
    this.#dirty.add(file);
    this.#settling ??= setTimeout(() => {
      this.#settling = undefined;
      for (const dirty of this.#dirty) this.#refresh(dirty, 'follow');
      this.#dirty.clear();
    }, SETTLE_MS);
  }

  #originOf(key: string | undefined): string | undefined {
    return key === undefined ? undefined : this.#publisher.originOf(key);
  }

  #refreshSession(key: string | undefined): void {
    const origin = this.#originOf(key);
    if (origin) this.#refresh(origin, 'follow');
  }

  #read(origin: string, purpose: Purpose): Log {
    return this.#snapshots.get(origin) ?? this.#logs.read(origin, purpose);
  }

  /** Returns the sessions that the origin holds, and none where it cannot be read. */
  #refresh(origin: string, purpose: Purpose): readonly Session[] {
    try {
      const sessions = withSubagents(this.#read(origin, purpose)).map((log) => this.#describe(origin, log, purpose));
      this.#publisher.put(origin, sessions);
      for (const { key } of sessions) {
        if (this.#snapshots.has(key) && this.#originOf(key) !== key) this.#publisher.remove(key);
      }
      return sessions;
    } catch (error) {
      this.#logs.close(origin);
      if (errorCode(error) === 'ENOENT') this.#deleted(origin);
      else this.#publisher.fail(origin, causeOf(error));
      return [];
    }
  }

  #describe(origin: string, log: Log, purpose: Purpose): Session {
    const { settings, workspaceStorage } = this.config;
    const key = keyOfLog(origin, log);
    if (log.agent.losesUsage && purpose === 'follow' && !this.#keepers.has(key)) {
      this.#keepers.set(key, new AnchorKeeper(workspaceStorage, key, () => this.#refreshSession(key), this.warn));
    }
    const restored = this.#withStoredAnchors(key, log);
    const file = origin === key ? this.sessionOf(key)?.file : origin;
    // A log that lags behind its snapshot would prune the newest anchors.
    const lags = log.modifiedAt < (this.#snapshots.get(key)?.modifiedAt ?? 0);
    if (!lags) this.#keepers.get(key)?.store(restored.thread.anchors, file);

    const countText = key === this.#publisher.shownKey ? this.#refiner.countText : undefined;
    const session = { ...describeLog(origin, restored, settings, countText), file };
    if (purpose === 'follow' && !session.viaManometer) this.#publisher.logReports(session, log.thread.calls);
    return session;
  }

  #withStoredAnchors(key: string, log: Log): Log {
    const keeper = this.#keepers.get(key);
    return keeper ? { ...log, thread: keeper.restore(log.thread) } : log;
  }

  #deleted(file: string): void {
    for (const key of this.#snapshots.keys()) if (this.sessionOf(key)?.file === file) this.#publisher.remove(key);
    if (file === this.#originOf(this.#publisher.shownKey)) this.#publisher.fail(file, 'its log was deleted');
    else this.#publisher.remove(file);
    this.#sweeper.sweepLater();
  }

  #release(origin: string): void {
    this.#snapshots.delete(origin);
    this.#logs.close(origin);
    for (const key of this.#keepers.keys()) if (!this.sessionOf(key)) this.#keepers.delete(key);
  }
}
