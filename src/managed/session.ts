import type { LadderInputs, LadderOutcome, Summarize } from '../engine/layers/contract';
import {
  afterOverflow,
  evictNow,
  previewCompaction,
  recordUsage,
  runLadder,
  summarizeNow,
  undoLast,
} from '../engine/layers/run';
import type { Entry } from '../engine/thread';
import { saveAttachments } from '../store/managed-archive';
import type { StoredThread } from '../store/managed-journal';
import { tieToLogs } from '../store/sweep';
import { type Address, chatDir, chatFiles } from './address';
import type { Block } from './blocks';
import type { Environment } from './environment';
import { afterHostSummary, isPending } from './host-summary';
import { identify } from './identify';
import { Ledger, SupersededError } from './ledger';
import type { ManagedModel } from './models';
import type { Reply } from './reply';

/** A request as it comes from the host. */
export interface Incoming {
  readonly model: ManagedModel;
  readonly blocks: readonly Block[];
  readonly toolTokens: number;
  readonly summarize: Summarize;
  readonly signal: AbortSignal;
}

/** A request that is ready to be sent. */
export interface Prepared {
  readonly outcome: LadderOutcome;
  /** After the provider refused it as too large. Undefined where nothing more can go. */
  shrink(): Promise<Prepared | undefined>;
  finish(reply: Reply): Promise<void>;
}

/** One thread under the ladder. */
export class ManagedSession {
  readonly ledger: Ledger;

  readonly #environment: Environment;
  readonly #noticed = new Set<string>();

  constructor(
    readonly address: Address,
    environment: Environment,
  ) {
    this.#environment = environment;
    this.ledger = new Ledger(address, environment);
  }

  get thread(): StoredThread | undefined {
    return this.ledger.store.thread;
  }

  /** Stores the thread as the host sent it, and climbs the ladder. */
  async prepare(incoming: Incoming): Promise<Prepared> {
    const climb = async (): Promise<Prepared> => {
      const thread = await this.#receive(incoming);
      const outcome = await this.ledger.act(thread, runLadder, incoming);
      for (const notice of outcome.notices) {
        if (!this.#noticed.has(notice)) this.#environment.warn(notice);
        this.#noticed.add(notice);
      }
      return this.#prepared(thread, outcome);
    };
    return this.ledger.change(climb, incoming.signal).catch((error: unknown) => {
      if (!(error instanceof SupersededError)) throw error;
      this.ledger.log('warn', error.message);
      return this.ledger.change(climb, incoming.signal);
    });
  }

  preview(): ReturnType<typeof previewCompaction> | undefined {
    return this.thread && previewCompaction(this.ledger.inputs(this.thread));
  }

  evict(): Promise<LadderOutcome> {
    return this.#command(evictNow);
  }

  summarize(summarize: Summarize, focus: string, signal?: AbortSignal): Promise<LadderOutcome> {
    return this.#command((inputs) => summarizeNow(inputs, focus), { summarize, signal });
  }

  undo(): Promise<LadderOutcome> {
    return this.#command(undoLast);
  }

  /** Shows the effect of `/compact` at once. The host sends nothing more until the user's next message. */
  noteHostSummary(text: string): Promise<void> {
    return this.ledger.change(async () => {
      const before = this.thread;
      if (!before) return;
      await this.#replace(before, {
        ...before,
        entries: afterHostSummary(before.entries, text),
        updatedAt: Date.now(),
      });
      this.ledger.redraw();
    });
  }

  #command(
    action: Parameters<Ledger['act']>[1],
    means?: Pick<LadderInputs, 'summarize' | 'signal'>,
  ): Promise<LadderOutcome> {
    return this.ledger.change(async () => {
      if (!this.thread) throw new Error('Nothing is stored for this chat. Send it a message first.');
      await this.ledger.loadPins();
      return this.ledger.act(this.thread, action, means);
    }, means?.signal);
  }

  async #receive({ model, blocks, toolTokens }: Incoming): Promise<StoredThread> {
    const { store } = this.ledger;
    const { workspaceStorage, chatFolders } = this.#environment;
    const { chatId } = this.address;
    const before = this.thread;
    const known = before?.entries ?? [];
    const entries = identify(
      blocks.map(({ entry }) => entry),
      known,
    );
    const now = Date.now();
    const opensTurn = entries.findLast(({ kind }) => kind !== 'injected')?.kind === 'user';
    const thread = {
      model,
      entries,
      toolTokens,
      calls: before?.calls ?? [],
      callCount: before?.callCount ?? 0,
      lastUserAt: before && !opensTurn ? before.lastUserAt : now,
      updatedAt: now,
    };
    if (!before) await tieToLogs(chatDir(workspaceStorage, chatId), chatFiles(chatFolders, chatId));
    for (const [i, entry] of entries.entries()) {
      const attachments = blocks[i]?.attachments;
      if (attachments && !known.includes(entry)) await saveAttachments(store.dir, entry.id, attachments);
    }
    await Promise.all([this.ledger.loadPins(), this.#replace(before, thread)]);
    return thread;
  }

  /** Stores the thread, and an event where the host has summarised it. */
  async #replace(before: StoredThread | undefined, after: StoredThread): Promise<void> {
    const { store } = this.ledger;
    const [earlier, summary] = [before, after].map((thread) => thread?.entries.find(({ kind }) => kind === 'summary'));
    const isAnnounced = earlier !== undefined && isPending(earlier);
    if (before && summary && (isPending(summary) || (!isAnnounced && summary.id !== earlier?.id))) {
      await this.ledger.recordHostSummary(before, after, summary);
    } else if (isAnnounced && !summary) {
      const index = store.state.events.findLastIndex(({ by }) => by === 'agent');
      const events = store.state.events.map((event, i): typeof event =>
        i === index ? { ...event, outcome: 'undone' } : event,
      );
      await store.saveState({ ...store.state, events });
    }
    await store.saveThread(after);
  }

  #prepared(thread: StoredThread, outcome: LadderOutcome): Prepared {
    const { ledger } = this;
    return {
      outcome,
      shrink: async () => {
        const smaller = await ledger.change(() => ledger.act(thread, afterOverflow));
        return smaller.events.length > 0 ? this.#prepared(thread, smaller) : undefined;
      },
      finish: (reply) => ledger.change(() => this.#record(thread, outcome, reply)),
    };
  }

  async #record(thread: StoredThread, outcome: LadderOutcome, reply: Reply): Promise<void> {
    const { store } = this.ledger;
    const { promptTokens, outputTokens } = reply;
    const index = thread.callCount;
    const reported = promptTokens ? `${promptTokens} prompt and ${outputTokens ?? 0} output tokens` : 'no usage';
    this.ledger.log(
      'info',
      `call ${index + 1} reported ${reported} (${thread.model.id}), predicted ${outcome.estimate.tokens}`,
    );
    if (this.thread !== thread) return;

    const at = Date.now();
    const kept = recordUsage({ state: store.state, anchors: store.anchors, sent: outcome.sent }, promptTokens ?? 0);
    // After a command that ran meanwhile, this report measures an older request than the newest event's.
    if (store.state === outcome.state) await store.saveState(kept.state);
    await store.saveAnchors(kept.anchors);
    await store.saveThread({
      ...thread,
      entries: withReply(thread.entries, reply),
      calls: promptTokens ? [...thread.calls, { index, promptTokens, at }] : thread.calls,
      callCount: index + 1,
      updatedAt: at,
    });
    this.ledger.redraw();
  }
}

function withReply(entries: readonly Entry[], reply: Reply): Entry[] {
  return identify([...entries, ...reply.entries], entries);
}
