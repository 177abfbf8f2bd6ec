import { firstCallSinceCompaction } from './events';
import type { Thread } from './thread';

export interface Forecast {
  readonly callsLeft: number;
  readonly tokensPerCall: number;
}

const RECENT_REPORTS = 20;
const FEWEST_REPORTS = 4;

/** Extends the growth since the last compaction up to `ceiling`. Undefined with too little to go on. */
export function forecast(
  thread: Pick<Thread, 'calls' | 'events'>,
  tokens: number,
  ceiling: number,
): Forecast | undefined {
  const since = firstCallSinceCompaction(thread.events);
  const recent = thread.calls.slice(-RECENT_REPORTS).filter((call) => call.index >= since);
  if (recent.length < FEWEST_REPORTS) return undefined;

  let growth = 0;
  let steps = 0;
  for (const [i, call] of recent.entries()) {
    const previous = recent[i - 1];
    // A fall is a rewind or dropped reasoning, and says nothing about the pace.
    if (!previous || call.promptTokens < previous.promptTokens) continue;
    growth += call.promptTokens - previous.promptTokens;
    steps += call.index - previous.index;
  }
  if (growth === 0) return undefined;
  const tokensPerCall = growth / steps;
  return { callsLeft: Math.max(0, Math.floor((ceiling - tokens) / tokensPerCall)), tokensPerCall };
}
