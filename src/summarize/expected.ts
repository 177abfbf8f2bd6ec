import type { Reading } from '../engine/reading';

const SUMMARY_TOKENS = 1000;

/** The median of what real Claude Code and Codex sessions held beyond their overhead after their own summary. */
const usuallyKept = (history: number): number => Math.min(12_000, history / 2);

/** These agents keep the newest part of the history beside their summary. */
const KEPT_BY: Readonly<Record<string, (history: number) => number>> = {
  'gemini-cli': (history) => 0.3 * history + SUMMARY_TOKENS,
  cline: () => 20_000 + SUMMARY_TOKENS,
};

/** About how large the next request is after the agent's own summary. */
export function expectedTokens(
  { tokens, overheadTokens }: Pick<Reading, 'tokens' | 'overheadTokens'>,
  agent: string,
): number {
  const history = Math.max(0, tokens - overheadTokens);
  const kept = Math.min(history, (KEPT_BY[agent] ?? usuallyKept)(history));
  return Math.max(1000, Math.round((tokens - history + kept) / 1000) * 1000);
}
