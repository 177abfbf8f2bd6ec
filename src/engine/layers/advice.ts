import type { Reading } from '../reading';
import type { Settings } from '../settings';
import { createSizer, sumTokens } from '../sizing';
import type { Context } from '../thread';
import { keeping, planEviction } from './evict';
import { roomOf, signsThinking } from './room';

const TYPICAL_POINTER = 'x'.repeat(80);

/** What an eviction would take off the next request of a watched thread. It counts by characters, so it needs no tokenizer. */
export function evictableTokens(
  { entries, model, overheadTokens }: Pick<Context, 'entries' | 'model' | 'overheadTokens'>,
  { tokens, budget }: Pick<Reading, 'tokens' | 'budget'>,
  { protectedTools }: Settings,
): number {
  const size = createSizer(model);
  const plan = planEviction(entries, {
    size,
    tailTokens: roomOf(budget?.inputLimit ?? Number.POSITIVE_INFINITY, overheadTokens).tail,
    protectedTools,
    signedThinking: signsThinking(model),
    pointer: () => TYPICAL_POINTER,
  });
  // Trim leaves most reports of background tasks, because they are logged as messages of the user.
  const { freedTokens } = keeping(plan, ({ entry }) => entry.kind === 'injected');
  // The entries cannot hold more than the reading leaves for them.
  const scale = Math.min(1, Math.max(0, tokens - overheadTokens) / (sumTokens(entries, size) || 1));
  return Math.round(scale * freedTokens);
}
