import type { Recorder, Usage } from '../../engine/recorder';
import { type Entry, isFromModel } from '../../engine/thread';
import { amount, type Fields } from '../narrow';

interface OpenCall {
  readonly kinds: Set<Entry['kind']>;
  usage?: Usage;
  /** No more items of the model's belong to it. */
  isOver?: boolean;
}

/**
 * Works out where each call begins. Its report comes before its items in early versions, then after them, and now
 * after the tools' output too.
 */
export class CallTracker {
  readonly #thread: Recorder;
  #call: OpenCall | undefined;
  #lastUsage: Usage | undefined;
  /** Versions that mark their turns never report a call before its items. */
  #marksTurns = false;

  constructor(thread: Recorder) {
    this.#thread = thread;
  }

  add(entry: Entry): void {
    const usage = this.noteItem(entry.kind)?.usage;
    this.#thread.add(entry);
    if (usage) this.#thread.report(usage);
  }

  /** Returns the call that an item belongs to, if the model wrote it. */
  noteItem(kind: Entry['kind']): OpenCall | undefined {
    if (!isFromModel({ kind })) {
      if (this.#call) this.#call.isOver = true;
      return undefined;
    }
    const call = this.#call && !this.#call.isOver ? this.#call : this.#start();
    call.kinds.add(kind);
    return call;
  }

  /** Reports repeat. One without input is Codex's own estimate, or its mark for a full context. */
  report(figures: Fields, at: number | undefined): void {
    const promptTokens = amount(figures.input_tokens);
    const outputTokens = amount(figures.output_tokens);
    const last = this.#lastUsage;
    if (!promptTokens || (promptTokens === last?.promptTokens && outputTokens === last.outputTokens)) return;
    const call = this.#call && !this.#call.usage ? this.#call : this.#start();
    call.usage = { promptTokens, outputTokens, reasoningTokens: amount(figures.reasoning_output_tokens), at };
    call.isOver ||= this.#marksTurns || call.kinds.size > 0;
    this.#lastUsage = call.usage;
    this.#thread.report(call.usage);
  }

  startTurn(): void {
    this.#marksTurns = true;
    this.#call = undefined;
  }

  /**
   * A summary is asked for like any answer, and is logged as one where it is plain text. Takes that call back, if it
   * was the last, and returns what it cost.
   */
  endAtCompaction(isPlainText: boolean): number | undefined {
    const kinds = this.#call?.kinds;
    this.#call = undefined;
    const wasSummaryCall = kinds && !kinds.has('call') && kinds.has('assistant') === isPlainText;
    return wasSummaryCall ? this.#thread.retractCall() : undefined;
  }

  #start(): OpenCall {
    this.#thread.startCall();
    this.#call = { kinds: new Set() };
    return this.#call;
  }
}
