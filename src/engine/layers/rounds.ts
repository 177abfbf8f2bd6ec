import type { SizeEntry } from '../sizing';
import { type Entry, isFromModel } from '../thread';

/**
 * The index of the call that a result answers. Some providers reuse call ids, so the nearest call wins. All of them
 * want it in the message before the result, so the search is short.
 */
export function callIndexOf(entries: readonly Entry[], index: number): number | undefined {
  const result = entries[index];
  if (result?.kind !== 'result') return undefined;
  for (let earlier = index - 1; earlier >= 0; earlier--) {
    const entry = entries[earlier];
    if (entry?.kind === 'call' && entry.callId === result.callId) return earlier;
  }
  return undefined;
}

/** Maps the index of each result to that of its call. */
export function pairCalls(entries: readonly Entry[]): Map<number, number> {
  const pairs = new Map<number, number>();
  for (const index of entries.keys()) {
    const call = callIndexOf(entries, index);
    if (call !== undefined) pairs.set(index, call);
  }
  return pairs;
}

/**
 * Where a thread may be cut, newest first: before an answer of the model or a message of the user, and never between a
 * call and its result. The first is the start of the newest round, which is the model's last answer and all that follows.
 */
export function* roundStarts(entries: readonly Entry[]): Generator<number> {
  let oldestOpenCall = entries.findLastIndex(isFromModel);
  for (let index = entries.length - 1; index >= 0; index--) {
    oldestOpenCall = Math.min(oldestOpenCall, callIndexOf(entries, index) ?? index);
    if (oldestOpenCall === index && opensRound(entries[index], entries[index - 1])) yield index;
  }
}

function opensRound(entry: Entry | undefined, previous: Entry | undefined): boolean {
  if (!entry || !previous) return true;
  if (isFromModel(entry)) return !isFromModel(previous);
  return entry.kind !== 'result' && (isFromModel(previous) || previous.kind === 'result');
}

export interface Tail {
  /** The index of its first entry. */
  readonly start: number;
  /** The tokens of that entry that are more than was asked for. Zero where it is part of the newest round. */
  readonly surplus: number;
}

/** The newest round, and at least `tokens`. Thinking counts towards them only where it is going to stay. */
export function protectedTail(
  entries: readonly Entry[],
  tokens: number,
  size: SizeEntry,
  countsThinking = false,
): Tail {
  let start = entries.length;
  let kept = 0;
  while (start > 0 && kept < tokens) {
    const entry = entries[--start];
    if (entry && (countsThinking || entry.kind !== 'thinking')) kept += size(entry);
  }
  const [newest = 0] = roundStarts(entries);
  return start < newest ? { start, surplus: Math.max(0, kept - tokens) } : { start: newest, surplus: 0 };
}
