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
import { saveAttachments } from '../store/managed-archive';
import type { StoredThread } from '../store/managed-journal';
import { tieToLogs } from '../store/sweep';
import { type Address, chatDir, chatFiles } from './address';
import type { Environment } from './environment';
import { afterHostSummary, isPending } from './host-summary';
import { Ledger, SupersededError } from './ledger';
import type { Reply } from './reply';
import { answeredThread, type Incoming, newAttachments, nextThread, summaryIn } from './thread';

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
    return this.ledger.thread;
  }

  /** Climbs the ladder for the thread as the host sent it. */
  async prepare(incoming: Incoming): Promise<Prepared> {
    const { ledger } = this;
    const climb = (): Promise<Prepared> => ledger.change(() => this.#climb(incoming), incoming.signal);
    const prepared =
      (await ledger.read(() => this.#pass(incoming))) ??
      (await climb().catch((error: unknown) => {
        if (!(error instanceof SupersededError)) throw error;
        ledger.log('warn', error.message);
        return climb();
      }));
    for (const notice of prepared.outcome.notices) {
      if (!this.#noticed.has(notice)) this.#environment.warn(notice);
      this.#noticed.add(notice);
    }
    return prepared;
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
      return this.ledger.act(this.thread, action, means);
    }, means?.signal);
  }

  async #pass(incoming: Incoming): Promise<Prepared | undefined> {
    const before = this.thread;
    const thread = nextThread(before, incoming);
    const isPlain =
      before && summaryIn(before) === summaryIn(thread) && newAttachments(before, thread, incoming).length === 0;
    const outcome = isPlain ? await this.ledger.pass(thread) : undefined;
    return outcome && this.#prepared(thread, outcome);
  }

  async #climb(incoming: Incoming): Promise<Prepared> {
    const { workspaceStorage, chatFolders } = this.#environment;
    const { chatId } = this.address;
    const before = this.thread;
    const thread = nextThread(before, incoming);
    if (!before) await tieToLogs(chatDir(workspaceStorage, chatId), chatFiles(chatFolders, chatId));
    for (const [entryId, attachments] of newAttachments(before, thread, incoming)) {
      await saveAttachments(this.ledger.store.dir, entryId, attachments);
    }
    await this.#replace(before, thread);
    return this.#prepared(thread, await this.ledger.act(thread, runLadder, incoming));
  }

  /** Stores the thread, and an event where the host has summarised it. */
  async #replace(before: StoredThread | undefined, after: StoredThread): Promise<void> {
    const { store } = this.ledger;
    const [earlier, summary] = [before, after].map(summaryIn);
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
    const reported = promptTokens ? `${promptTokens} prompt and ${outputTokens ?? 0} output tokens` : 'no usage';
    this.ledger.log(
      'info',
      `call ${thread.callCount + 1} reported ${reported} (${thread.model.id}), predicted ${outcome.estimate.tokens}`,
    );
    if (this.thread !== thread) return;

    const kept = recordUsage({ state: store.state, anchors: store.anchors, sent: outcome.sent }, promptTokens ?? 0);
    // After a command that ran meanwhile, this report measures an older request than the newest event's.
    if (store.state === outcome.state) await store.saveState(kept.state);
    await Promise.all([store.saveAnchors(kept.anchors), store.saveThread(answeredThread(thread, reply))]);
    this.ledger.redraw();
  }
}
