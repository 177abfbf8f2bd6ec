import { type Anchor, extendDigests, pruneAnchors } from './anchors';
import type { StatedLimits } from './budget';
import { droppedReasoning, estimateNext } from './estimate';
import { type CompactionEvent, withAfter } from './events';
import { createSizer, sumTokens } from './sizing';
import type { Call, Entry, Thread } from './thread';

export interface Usage {
  /** The whole prompt, cached tokens included. Zero means unknown. */
  readonly promptTokens: number;
  /** The whole answer, reasoning included. Leave it out where the log's figure cannot be trusted. */
  readonly outputTokens?: number;
  readonly reasoningTokens?: number;
  readonly at?: number;
}

/** What a log says about a compaction. The recorder works out the rest. */
export type Compaction = Partial<Omit<CompactionEvent, 'id' | 'inferred' | 'measured' | 'callIndex'>>;

/** Lets a replay see the thread as it stood at each step. */
export interface Observer {
  onCallStart?(thread: Thread): void;
  /** Called once for each call that reports usage, with its first report. */
  onReport?(call: Call, model: string | undefined): void;
  /** A reported call turned out to be a summary call. */
  onRetract?(call: Call): void;
  onCompaction?(event: CompactionEvent, before: readonly Entry[], after: readonly Entry[]): void;
}

const INFERRED_FALL = 0.2;
/** Far more than any context holds. A log that never records a compaction must not fill the memory. */
const MOST_CHARACTERS = 12_000_000;
const MOST_ENTRIES = 40_000;
const MOST_CALLS = 20_000;
/** More than this is history that the log does not show, which a compaction removes too. */
const MOST_OVERHEAD_TOKENS = 80_000;

function hasFallen(from: number, to: number): boolean {
  return to < from * (1 - INFERRED_FALL);
}

/** Builds a thread from what a reader finds in a log, in the order in which it happened. */
export class Recorder implements Thread {
  entries: Entry[] = [];
  digests = extendDigests([], []);
  anchors: Anchor[] = [];
  calls: Call[] = [];
  events: readonly CompactionEvent[] = [];
  stated: StatedLimits = {};
  model: string | undefined;
  peakTokens = 0;
  hasGap = false;
  overheadTokens: number;

  readonly #observer: Observer;
  #open: { readonly index: number; count: number } | undefined;
  #callCount = 0;
  #turn = 0;
  #characters = 0;
  #overheadKnown = false;

  constructor(typicalOverheadTokens: number, observer: Observer = {}) {
    this.overheadTokens = typicalOverheadTokens;
    this.#observer = observer;
  }

  get callCount(): number {
    return this.#callCount;
  }

  /** An independent copy with the same observer, for a log that rewrites its newest turn. */
  fork(): Recorder {
    const copy = Object.assign(new Recorder(this.overheadTokens, this.#observer), this, {
      entries: [...this.entries],
      digests: [...this.digests],
      anchors: [...this.anchors],
      calls: [...this.calls],
    });
    copy.#open = this.#open && { ...this.#open };
    copy.#callCount = this.#callCount;
    copy.#turn = this.#turn;
    copy.#characters = this.#characters;
    copy.#overheadKnown = this.#overheadKnown;
    return copy;
  }

  add(entry: Entry): void {
    if (entry.kind === 'user') this.#turn++;
    this.entries.push(entry);
    extendDigests(this.digests, this.entries);
    this.#characters += entry.text.length;
    if (this.#characters > MOST_CHARACTERS || this.entries.length > MOST_ENTRIES) this.#shed();
  }

  useModel(model: string): void {
    if (model === this.model) return;
    this.peakTokens = 0;
    this.model = model;
  }

  /** Marks that a request with all entries so far was sent. The entries of its answer follow. */
  startCall(): void {
    this.#observer.onCallStart?.(this);
    this.#open = { index: this.#callCount++, count: this.entries.length };
  }

  /** Anchors the call that was started last. Call it after adding the answer; the last report of a call wins. */
  report(usage: Usage): void {
    const { promptTokens, at } = usage;
    if (!this.#open || !(promptTokens > 0)) return;
    const { index, count } = this.#open;
    const call = { index, promptTokens, at };
    if (this.calls.at(-1)?.index === index) {
      this.calls.pop();
    } else {
      this.#observer.onReport?.(call, this.model);
      this.#learnOverhead(promptTokens, count);
      this.events = withAfter(this.events, promptTokens, true);
      this.#inferEvent(call, count);
    }
    this.calls.push(call);
    if (this.calls.length > MOST_CALLS) this.calls = this.calls.slice(MOST_CALLS / 2);

    if (this.anchors.at(-1)?.callIndex === index) this.anchors.pop();
    if (this.anchors.length > MOST_CALLS) this.anchors = this.anchors.slice(MOST_CALLS / 2);
    this.anchors.push(this.#anchorAt(count, usage, index));
    this.peakTokens = Math.max(this.peakTokens, promptTokens);
    this.hasGap = false;
  }

  /** Records a compaction. One that succeeded passes what the context holds from now on. */
  compact(compaction: Compaction, remaining?: readonly Entry[]): void {
    const previous = this.entries;
    const estimate = estimateNext(this);
    const before = compaction.before ?? estimate.anchorTokens ?? estimate.tokens;
    if (remaining) {
      this.anchors = [];
      this.restore(remaining);
      this.overheadTokens = Math.min(this.overheadTokens, MOST_OVERHEAD_TOKENS);
    }
    const event = this.#addEvent({
      ...compaction,
      before,
      after: compaction.after ?? (remaining ? estimateNext(this).tokens : before),
      callIndex: this.#callCount,
    });
    this.#observer.onCompaction?.(event, previous, this.entries);
  }

  /** Takes back the last call, which turned out to be no part of the thread. Returns the tokens that it cost. */
  retractCall(): number | undefined {
    const open = this.#open;
    if (!open) return undefined;
    const call = this.calls.at(-1)?.index === open.index ? this.calls.pop() : undefined;
    const anchor = call && this.anchors.pop();
    this.events = this.events.filter((event) => !(event.inferred && event.callIndex === open.index));
    this.#callCount--;
    this.restore(this.entries.slice(0, open.count));
    if (call) this.#observer.onRetract?.(call);
    return anchor && anchor.promptTokens + (anchor.reply?.tokens ?? 0);
  }

  /** Begins a copy whose history has no usage. `event` made it, and its `after` stands for the entries so far. */
  startFrom(event: Compaction & Pick<CompactionEvent, 'before' | 'after'>, overheadTokens?: number): void {
    this.overheadTokens = overheadTokens ?? this.overheadTokens;
    this.#overheadKnown = true;
    this.#open = undefined;
    this.events = [];
    this.#addEvent({ ...event, callIndex: this.#callCount });
    this.presume(event.after);
  }

  /** Lets another's estimate stand for the entries so far, until the next report. */
  presume(promptTokens: number): void {
    this.anchors = [{ ...this.#anchorAt(this.entries.length, { promptTokens }), isPresumed: true }];
    this.events = withAfter(this.events, promptTokens, false);
  }

  /** Replaces the context without an event: a rewind, an undo or a checkpoint. */
  restore(entries: readonly Entry[]): void {
    this.#setEntries(entries);
    this.anchors = pruneAnchors(this.anchors, this.digests);
    this.#open = undefined;
  }

  #anchorAt(count: number, { promptTokens, outputTokens, reasoningTokens }: Usage, callIndex?: number): Anchor {
    return {
      promptTokens,
      model: this.model,
      callIndex,
      count,
      digest: this.digests[count] ?? 0,
      overheadTokens: this.overheadTokens,
      turn: this.#turn,
      reply: outputTokens ? { tokens: outputTokens, end: this.entries.length } : undefined,
      reasoningTokens,
    };
  }

  #setEntries(entries: readonly Entry[]): void {
    this.entries = [...entries];
    this.digests = extendDigests([], entries);
    this.#characters = entries.reduce((total, entry) => total + entry.text.length, 0);
  }

  /** The first request of a session shows the overhead: it is what the entries leave unexplained. */
  #learnOverhead(promptTokens: number, count: number): void {
    if (this.#overheadKnown) return;
    this.#overheadKnown = true;
    if (this.hasGap) return;
    const unexplained = promptTokens - sumTokens(this.entries.slice(0, count), createSizer(this.model));
    if (unexplained > 0) this.overheadTokens = unexplained;
  }

  #inferEvent({ index, promptTokens, at }: Call, count: number): void {
    const anchor = this.anchors.at(-1);
    if (!anchor || anchor.model !== this.model || !hasFallen(anchor.promptTokens, promptTokens)) return;
    if (anchor.isPresumed || this.digests[anchor.count] !== anchor.digest) return;
    const before = anchor.promptTokens;
    const expected = before - droppedReasoning(this, anchor, count) + this.overheadTokens - anchor.overheadTokens;
    if (!hasFallen(expected, promptTokens)) return;
    this.#addEvent({
      kind: 'evict',
      inferred: true,
      measured: true,
      before,
      after: promptTokens,
      callIndex: index,
      at,
    });
  }

  /** A new event ends one that was still running, and takes its place. */
  #addEvent(
    known: Partial<CompactionEvent> & Pick<CompactionEvent, 'before' | 'after' | 'callIndex'>,
  ): CompactionEvent {
    const earlier = this.events.at(-1)?.outcome === 'running' ? this.events.slice(0, -1) : this.events;
    const event: CompactionEvent = {
      id: String(earlier.length),
      kind: 'history',
      by: 'agent',
      outcome: 'done',
      inferred: false,
      measured: false,
      ...known,
    };
    this.events = [...earlier, event];
    return event;
  }

  /** Forgets the older half of the entries that an anchor accounts for. */
  #shed(): void {
    const cut = Math.min(this.entries.length >> 1, this.anchors.at(-1)?.count ?? Number.POSITIVE_INFINITY);
    const shed = cut > this.entries.length / 8 ? cut : this.entries.length >> 1;
    const anchors = this.anchors.filter((anchor) => anchor.count >= shed);
    if (anchors.length === 0) {
      // No anchor is left to account for them, so their size stays as overhead.
      this.overheadTokens += sumTokens(this.entries.slice(0, shed), createSizer(this.model));
    }
    this.#setEntries(this.entries.slice(shed));
    this.anchors = anchors.map(({ count, reply, ...anchor }) => ({
      ...anchor,
      count: count - shed,
      digest: this.digests[count - shed] ?? 0,
      reply: reply && { ...reply, end: reply.end - shed },
    }));
    if (this.#open) this.#open.count = Math.max(0, this.#open.count - shed);
  }
}
