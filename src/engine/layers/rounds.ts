import type { SizeEntry } from '../sizing';
import { type Entry, isFromModel } from '../thread';

/** Maps the index of each result to that of its call. Some providers reuse call ids, so the nearest call wins. */
export function pairCalls(entries: readonly Entry[]): Map<number, number> {
  const calls = new Map<string, number>();
  const pairs = new Map<number, number>();
  entries.forEach((entry, index) => {
    if (entry.kind === 'call') calls.set(entry.callId, index);
    const call = entry.kind === 'result' ? calls.get(entry.callId) : undefined;
    if (call !== undefined) pairs.set(index, call);
  });
  return pairs;
}

/**
 * Where a thread may be cut, ascending: before an answer of the model or a message of the user, and never between a
 * call and its result. The last is the start of the newest round, which is the model's last answer and all that follows.
 */
export function roundStarts(entries: readonly Entry[]): number[] {
  const pairs = pairCalls(entries);
  const starts: number[] = [];
  let oldestOpenCall = entries.findLastIndex(isFromModel);
  for (let index = entries.length - 1; index >= 0; index--) {
    oldestOpenCall = Math.min(oldestOpenCall, pairs.get(index) ?? index);
    if (oldestOpenCall === index && opensRound(entries[index], entries[index - 1])) starts.push(index);
  }
  return starts.reverse();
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
  const newest = roundStarts(entries).at(-1) ?? 0;
  return start < newest ? { start, surplus: Math.max(0, kept - tokens) } : { start: newest, surplus: 0 };
}
