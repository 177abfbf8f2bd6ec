import type { ForgottenItem } from '../engine/forgotten';
import type { Session } from '../engine/session';
import type { Settings } from '../engine/settings';
import { causeOf, errorCode } from '../errors';
import { describeLog, withSubagents } from '../logs/describe';
import type { Log } from '../logs/log-file';
import { AnchorKeeper } from './anchor-keeper';
import { Finder } from './finder';
import { OpenLogs } from './open-logs';
import type { MonitorConfig, MonitorEvents } from './protocol';
import { Publisher } from './publisher';
import { Refiner } from './refiner';

/** A session read from a source that is fresher than its log, and cannot be read again. */
export interface Snapshot extends Log {
  forgotten?(eventId: string): readonly ForgottenItem[];
}

/** One write is several file system events, and one tool round several writes. */
const SETTLE_MS = 15;

/** Keeps a current session for each log of the workspace. */
export class Tracker {
  config: MonitorConfig;

  readonly #publisher: Publisher;
  readonly #logs: OpenLogs;
  readonly #finder: Finder;
  readonly #refiner = new Refiner(() => this.#refreshShown());
  readonly #snapshots = new Map<string, Snapshot>();
  readonly #dirty = new Set<string>();
  #settling: NodeJS.Timeout | undefined;
  #shown: { readonly key: string; keeper?: AnchorKeeper } | undefined;

  constructor(config: MonitorConfig, events: MonitorEvents) {
    this.config = config;
    this.#publisher = new Publisher(events);
    this.#logs = new OpenLogs(config.place, (file, cause) => this.warn(`${file}: skipped, because ${cause}`));
    this.#finder = new Finder(config.place, {
      onLog: (file, live) => (live ? this.#refreshSoon(file) : this.#refresh(file, 'once')),
      onProblem: (message) => this.warn(message),
    });
  }

  useSettings(settings: Settings): void {
    this.config = { ...this.config, settings };
    for (const origin of this.#publisher.origins()) this.#refresh(origin, 'once');
  }

  /** The session on screen gets the tokenizer and stored anchors. */
  show(key: string | undefined): void {
    if (key === this.#shown?.key) return;
    const previous = this.#shownOrigin();
    this.#shown = key === undefined ? undefined : { key };
    if (previous && this.#publisher.hasProblem(previous)) this.#refresh(previous, 'once');
    this.#refreshShown();
  }

  /** The freshest state of a session. */
  logOf(key: string, purpose: 'follow' | 'detail' = 'follow'): Snapshot | undefined {
    const origin = this.#publisher.originOf(key);
    const logs = origin === undefined ? [] : withSubagents(this.#read(origin, purpose));
    return logs.find((log) => log.facts.id === this.sessionOf(key)?.id) ?? logs[0];
  }

  sessionOf(key: string): Session | undefined {
    return this.#publisher.sessionOf(key);
  }

  /** Stands for the session until its log is written again. */
  putSnapshot(key: string, log: Snapshot): void {
    this.#snapshots.set(key, log);
    this.#refresh(key, 'follow');
  }

  warn(message: string): void {
    this.#publisher.warn(message);
  }

  dispose(): void {
    clearTimeout(this.#settling);
    this.#finder.dispose();
    this.#refiner.dispose();
    this.#publisher.dispose();
  }

  #refreshSoon(file: string): void {
    this.#dirty.add(file);
    this.#settling ??= setTimeout(() => {
      this.#settling = undefined;
      for (const dirty of this.#dirty) this.#refresh(dirty, 'follow');
      this.#dirty.clear();
    }, SETTLE_MS);
  }

  #shownOrigin(): string | undefined {
    return this.#shown && this.#publisher.originOf(this.#shown.key);
  }

  #refreshShown(): void {
    const origin = this.#shownOrigin();
    if (origin) this.#refresh(origin, 'follow');
  }

  /** An origin is the path of a log, or the key of a snapshot. */
  #read(origin: string, purpose: 'once' | 'follow' | 'detail'): Log {
    return this.#snapshots.get(origin) ?? this.#logs.read(origin, purpose);
  }

  #refresh(origin: string, purpose: 'once' | 'follow'): void {
    try {
      const sessions = withSubagents(this.#read(origin, purpose)).map((log) => {
        const session = this.#describe(origin, log);
        if (purpose === 'follow' && !session.viaManometer) this.#publisher.logReports(session, log.thread.calls);
        return session;
      });
      this.#publisher.put(origin, sessions);
      for (const { key } of sessions) {
        const isOvertaken = this.#publisher.originOf(key) !== key;
        if (isOvertaken && this.#snapshots.delete(key)) this.#publisher.remove(key);
      }
    } catch (error) {
      this.#logs.close(origin);
      if (errorCode(error) !== 'ENOENT') this.#publisher.fail(origin, causeOf(error));
      else if (origin === this.#shownOrigin()) this.#publisher.fail(origin, 'its log was deleted');
      else this.#publisher.remove(origin);
    }
  }

  #describe(origin: string, log: Log): Session {
    const { settings, workspaceStorage } = this.config;
    const described = describeLog(origin, log, settings);
    const file = this.#snapshots.has(origin) ? this.sessionOf(described.key)?.file : origin;
    const shown = this.#shown;
    if (shown?.key !== described.key) return { ...described, file };

    if (log.agent.losesUsage) {
      const warn = (message: string): void => this.warn(message);
      shown.keeper ??= new AnchorKeeper(workspaceStorage, shown.key, () => this.#refreshShown(), warn);
      log.thread.anchors = [...shown.keeper.merge(log.thread, file)];
    }
    return { ...describeLog(origin, log, settings, this.#refiner.countText), file };
  }
}
