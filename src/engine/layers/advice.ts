import type { Reading } from '../reading';
import type { Settings } from '../settings';
import { createSizer, sumTokens } from '../sizing';
import type { Context } from '../thread';
import { planEviction } from './evict';
import { roomOf, signsThinking } from './room';
import { protectedTail, roundStarts } from './rounds';

/** What each layer would take off the next request of a watched thread, in tokens. Zero where there is nothing to gain. */
export interface Advice {
  readonly evictFrees: number;
  readonly summaryFrees: number;
}

const TYPICAL_POINTER = 'x'.repeat(80);

/** Counts by characters, so it needs no tokenizer. */
export function advise(
  { entries, model, overheadTokens }: Pick<Context, 'entries' | 'model' | 'overheadTokens'>,
  { tokens, budget }: Pick<Reading, 'tokens' | 'budget'>,
  { protectedTools, keepRecentTokens }: Settings,
): Advice {
  const size = createSizer(model);
  const room = roomOf(budget?.inputLimit ?? Number.POSITIVE_INFINITY, overheadTokens);
  const signedThinking = signsThinking(model);
  const rules = { size, tailTokens: room.tail, protectedTools, signedThinking, pointer: () => TYPICAL_POINTER };
  const tail = protectedTail(entries, keepRecentTokens ?? room.tail, size).start;
  const cut = roundStarts(entries).findLast((start) => start <= tail) ?? 0;
  const summarized = entries.filter(({ kind }, index) =>
    index < cut ? kind !== 'user' && kind !== 'system' : signedThinking && kind === 'thinking',
  );
  // The entries cannot hold more than the reading leaves for them.
  const scale = Math.min(1, Math.max(0, tokens - overheadTokens) / (sumTokens(entries, size) || 1));
  return {
    evictFrees: Math.round(scale * planEviction(entries, rules).freedTokens),
    summaryFrees: Math.max(0, Math.round(scale * sumTokens(summarized, size) - room.summary)),
  };
}
