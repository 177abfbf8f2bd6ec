import type { CompactionEvent } from '../engine/events';
import type { LadderInputs, LadderOutcome, Summarize } from '../engine/layers/contract';
import { Draft, logLineOf } from '../engine/layers/draft';
import { runLadder } from '../engine/layers/run';
import type { Entry } from '../engine/thread';
import { saveArchive } from '../store/managed-archive';
import type { StoredThread } from '../store/managed-journal';
import { ManagedStore } from '../store/managed-store';
import { loadPins } from '../store/pins';
import { type Address, keyOf, threadDir } from './address';
import { archiveOf } from './archives';
import type { Environment } from './environment';
import { budgetOf } from './models';
import { sizerOf } from './sizer';
import { type View, viewOf } from './view';

/** The lease expired, or the stored data was deleted, while a summary was being written. */
export class SupersededError extends Error {
  constructor() {
    super('The chat changed while it was being summarized, so the summary was not used.');
  }
}

/** The stored side of one managed thread: one change at a time, each committed whole, and a view of the result. */
export class Ledger {
  readonly store: ManagedStore;
  /** Undefined while nothing is stored. */
  view: View | undefined;

  readonly #address: Address;
  readonly #environment: Environment;
  #pins: readonly string[] = [];
  #queue: Promise<unknown> = Promise.resolve();
  #unsaved: { readonly thread: StoredThread; readonly follows: StoredThread | undefined } | undefined;

  constructor(address: Address, environment: Environment) {
    this.#address = address;
    this.#environment = environment;
    this.store = new ManagedStore(threadDir(environment.workspaceStorage, address), (setAsideAs) =>
      this.log('warn', `set a damaged file aside as ${setAsideAs}`),
    );
  }

  /** The newest thread, which is stored once its request has been answered. */
  get thread(): StoredThread | undefined {
    const { thread } = this.store;
    return this.#unsaved && this.#unsaved.follows === thread ? this.#unsaved.thread : thread;
  }

  log(level: 'info' | 'warn', message: string): void {
    this.#environment.log(level, `${keyOf(this.#address)}: ${message}`);
  }

  /** Catches up with other windows, and with a deletion. */
  async refresh(): Promise<void> {
    if (this.store.isCurrent) return;
    await this.read(async () => {});
    // The lease comes free when that summary is done, or when its window has been dead for long enough.
    if (this.store.running) this.change(async () => this.redraw()).catch(() => {});
  }

  /** Runs `work` after the changes before it, on what is stored now. It must not write. */
  read<T>(work: () => Promise<T>): Promise<T> {
    return this.#inTurn(async () => {
      const wasCurrent = this.store.isCurrent;
      await Promise.all([wasCurrent || this.store.refresh(), this.#loadPins()]);
      if (!wasCurrent) this.redraw();
      return work();
    });
  }

  /** Runs `work` after the changes before it, and under the lease. */
  change<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const recoverFirst = async (): Promise<T> => {
      try {
        await this.#recover();
        return await work();
      } catch (error) {
        this.redraw();
        throw error;
      }
    };
    return this.#inTurn(() => this.store.withLease(recoverFirst, signal));
  }

  inputs({ entries, model, toolTokens, callCount }: StoredThread): LadderInputs {
    const settings = this.#environment.settings();
    return {
      entries,
      toolTokens,
      settings,
      model: model.id,
      size: sizerOf(model.id),
      budget: budgetOf(model, settings),
      state: this.store.state,
      anchors: this.store.anchors,
      callIndex: callCount,
      pins: this.#pins,
      scope: this.#address.scope,
    };
  }

  /** The ladder's outcome where it has nothing to commit, as on most calls. Then the request waits for no write. */
  async pass(thread: StoredThread): Promise<LadderOutcome | undefined> {
    const { store } = this;
    if (store.running) return undefined;
    // A summary that is due fails here, which changes the state.
    const outcome = await runLadder({ ...this.inputs(thread), summarize: refuseSummary }).catch(() => undefined);
    if (outcome?.state !== store.state || outcome.anchors !== store.anchors) return undefined;
    for (const line of outcome.log) this.log('info', line);
    this.#unsaved = { thread, follows: store.thread };
    this.redraw(outcome);
    return outcome;
  }

  /** Lets the engine act on a thread, and commits what it did. Call it within `change`. */
  async act(
    thread: StoredThread,
    action: (inputs: LadderInputs & { summarize: Summarize }) => LadderOutcome | Promise<LadderOutcome>,
    { summarize = refuseSummary, signal }: Pick<LadderInputs, 'summarize' | 'signal'> = {},
  ): Promise<LadderOutcome> {
    const { store } = this;
    let started: CompactionEvent | undefined;
    await this.#loadPins();
    const outcome = await action({
      ...this.inputs(thread),
      signal,
      onEvent: (event) => {
        if (event.outcome !== 'running') return;
        started = event;
        this.log('info', logLineOf(event));
      },
      summarize: async (request) => {
        if (!store.isCurrent) throw new SupersededError();
        await store.saveState(store.state, started);
        this.redraw();
        return summarize(request);
      },
    });
    for (const line of outcome.log) this.log('info', line);
    if (!store.isCurrent) throw new SupersededError();

    // A kill before the state is replaced leaves an archive that nothing points to, and the next event replaces it.
    for (const { eventId, entries } of outcome.archives) {
      const step = outcome.state.steps.find((candidate) => candidate.eventId === eventId);
      const summary = step?.kind === 'history' ? step.cut?.note : undefined;
      await saveArchive(store.dir, eventId, archiveOf(entries, thread.entries, summary));
    }
    await store.saveState(outcome.state);
    await store.saveAnchors(outcome.anchors);
    this.redraw(outcome);
    return outcome;
  }

  /** Records that the host replaced the history of `before` with a summary of its own. Call it within `change`. */
  async recordHostSummary(before: StoredThread, after: StoredThread, summary: Entry): Promise<void> {
    const { store } = this;
    const [from, to] = [before, after].map((thread) => new Draft(this.inputs(thread)).tokens);
    const staying = new Set(after.entries);
    const taken = before.entries.filter((entry) => !staying.has(entry) && entry.kind !== 'system');
    await saveArchive(store.dir, String(store.state.events.length), archiveOf(taken, before.entries, summary.text));
    await this.#addEvent({
      kind: 'history',
      by: 'agent',
      outcome: 'done',
      inferred: false,
      measured: false,
      before: from ?? 0,
      after: to ?? 0,
      callIndex: before.callCount,
      at: Date.now(),
    });
  }

  /** `outcome` saves sizing the stored thread again. */
  redraw(outcome?: LadderOutcome): void {
    const { thread } = this;
    const { state, running } = this.store;
    const events = running ? [...state.events, running] : state.events;
    this.view =
      thread &&
      viewOf(thread, outcome ?? new Draft(this.inputs(thread)).outcome(), events, this.#environment.settings());
    this.#environment.changed();
  }

  async #loadPins(): Promise<void> {
    if (!this.#address.scope) this.#pins = await loadPins(this.#environment.globalStorage, keyOf(this.#address));
  }

  async #recover(): Promise<void> {
    const { running } = this.store;
    if (running) await this.#addEvent({ ...running, outcome: 'failed', measured: true, reason: 'it was interrupted' });
  }

  async #addEvent(event: Omit<CompactionEvent, 'id'>): Promise<void> {
    const { state } = this.store;
    this.log('info', logLineOf(event));
    await this.store.saveState({ ...state, events: [...state.events, { ...event, id: String(state.events.length) }] });
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }
}

function refuseSummary(): never {
  throw new Error('no model is at hand');
}
