import { Worker } from 'node:worker_threads';
import { type BirpcReturn, createBirpc } from 'birpc';
import * as vscode from 'vscode';
import type { Detail } from '../engine/detail';
import type { ForgottenItem } from '../engine/forgotten';
import type { Session } from '../engine/session';
import { causeOf } from '../errors';
import type { MonitorConfig, MonitorEvents, SessionChange } from '../monitor/protocol';
import type { MonitorJobs } from '../monitor/worker';
import type { SessionSource } from './sessions';

const FIRST_RESTART_MS = 500;
const SLOWEST_RESTART_MS = 60_000;

/** The watched sessions. Owns the worker that reads them, and replaces it when it dies. */
export class Monitor implements SessionSource, vscode.Disposable {
  sessions: readonly Session[] = [];
  /** Runs a job in the worker. Rejects if the worker dies first. */
  jobs: BirpcReturn<MonitorJobs, MonitorEvents>;

  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changed.event;
  readonly #script: string;
  readonly #config: () => MonitorConfig;
  readonly #log: vscode.LogOutputChannel;
  #stop = (): void => {};
  #shownKey: string | undefined;
  #restartMs = FIRST_RESTART_MS;

  constructor(script: string, config: () => MonitorConfig, log: vscode.LogOutputChannel) {
    this.#script = script;
    this.#config = config;
    this.#log = log;
    this.jobs = this.#start();
  }

  restart(): void {
    this.#stop();
    this.jobs = this.#start();
  }

  show(key: string | undefined): void {
    if (key !== this.#shownKey) void this.jobs.show(key);
    this.#shownKey = key;
  }

  detail(key: string): Promise<Detail | undefined> {
    return this.jobs.detail(key);
  }

  entryText(key: string, entryId: string): Promise<string | undefined> {
    return this.jobs.entryText(key, entryId);
  }

  forgotten(key: string, eventId: string): Promise<readonly ForgottenItem[]> {
    return this.jobs.forgotten(key, eventId);
  }

  dispose(): void {
    this.#stop();
    this.#changed.dispose();
  }

  #start(): Monitor['jobs'] {
    const startedAt = Date.now();
    const worker = new Worker(this.#script, { workerData: this.#config() });
    const events: MonitorEvents = {
      sessionsChanged: (changed, keys) => this.#update(changed, keys),
      log: (level, message) => this.#log[level](message),
    };
    const jobs = createBirpc<MonitorJobs, MonitorEvents>(events, {
      post: (message) => worker.postMessage(message),
      on: (listener) => worker.on('message', listener),
      eventNames: ['show', 'useSettings'],
      timeout: -1,
    });
    let restarting: NodeJS.Timeout | undefined;
    const failJobs = (): unknown =>
      jobs.$rejectPendingCalls(({ reject }) => reject(new Error('The log reader stopped. Try again.')));
    worker.on('error', (error) => this.#log.error(causeOf(error)));
    worker.on('exit', () => {
      this.#log.error('The log reader stopped, and starts again.');
      failJobs();
      const ranLong = Date.now() - startedAt > SLOWEST_RESTART_MS;
      this.#restartMs = ranLong ? FIRST_RESTART_MS : Math.min(this.#restartMs * 2, SLOWEST_RESTART_MS);
      restarting = setTimeout(() => this.restart(), this.#restartMs);
    });
    this.#stop = () => {
      clearTimeout(restarting);
      failJobs();
      void worker.removeAllListeners('exit').removeAllListeners('message').terminate();
    };
    void jobs.show(this.#shownKey);
    return jobs;
  }

  #update(changed: readonly SessionChange[], keys: readonly string[]): void {
    const known = new Map(this.sessions.map((session) => [session.key, session]));
    for (const change of changed) {
      const events = known.get(change.key)?.reading.events ?? [];
      known.set(change.key, { ...change, reading: { events, ...change.reading } });
    }
    this.sessions = keys.flatMap((key) => known.get(key) ?? []);
    this.#changed.fire();
  }
}
