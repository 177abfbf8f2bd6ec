import type { Reading } from '../engine/reading';

/** The median of what real Claude Code and Codex sessions held beyond their overhead after their own summary. */
const KEPT_TOKENS = 12_000;

/** About how large the next request is after the agent's own summary, which keeps far less than layer 2 does. */
export function expectedTokens({ tokens, overheadTokens }: Pick<Reading, 'tokens' | 'overheadTokens'>): number {
  const history = Math.max(0, tokens - overheadTokens);
  return Math.max(1000, Math.round((tokens - history + Math.min(KEPT_TOKENS, history / 2)) / 1000) * 1000);
}
