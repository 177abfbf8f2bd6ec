import { extendDigests } from '../anchors';
import { type Entry, isFromModel } from '../thread';
import type { Mark } from './state';

const ANY_RESULT: Entry = { kind: 'result', id: '', text: '', callId: '' };

/** A host may render these anew, or drop them, between two requests of one thread. */
function isLasting({ kind }: Entry): boolean {
  return kind !== 'system' && kind !== 'injected' && kind !== 'thinking';
}

/** Positions in a stored thread that stay put when the host renders it again, because they count lasting entries only. */
export class Outline {
  readonly digests: readonly number[];
  /** The index of the model's first entry. What precedes it sets the task, and outlasts every cut. */
  readonly openingEnd: number;
  /** `#ends[n]` is the index after the first `n` lasting entries. */
  readonly #ends = [0];

  constructor(readonly entries: readonly Entry[]) {
    const lasting: Entry[] = [];
    entries.forEach((entry, index) => {
      if (!isLasting(entry)) return;
      // Copilot shortens old results to fit its own budget. They still answer the same call.
      lasting.push(entry.kind === 'result' ? ANY_RESULT : entry);
      this.#ends.push(index + 1);
    });
    this.digests = extendDigests([], lasting);
    const firstAnswer = entries.findIndex(isFromModel);
    this.openingEnd = firstAnswer < 0 ? entries.length : firstAnswer;
  }

  /** The index after the first `count` lasting entries. */
  indexAfter(count: number): number {
    return this.#ends[count] ?? this.entries.length;
  }

  /** Names the lasting entries before an index, or all of them. */
  mark(index = this.entries.length): Mark {
    const count = this.#ends.findLastIndex((end) => end <= index);
    return { count, digest: this.digests[count] ?? 0 };
  }

  startsWith({ count, digest }: Mark): boolean {
    return this.digests[count] === digest;
  }
}
