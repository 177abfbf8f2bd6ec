import { type AgentRules, type Budget, type Figure, resolveBudget } from './budget';
import { lookUpModel } from './catalogue';
import { type Estimate, estimateNext } from './estimate';
import { type CompactionEvent, firstCallSinceCompaction, withAfter } from './events';
import { type Forecast, forecast } from './forecast';
import { type Ladder, resolveLadder } from './ladder';
import { type Settings, userLimits } from './settings';
import type { CountText } from './sizing';
import type { Thread } from './thread';

export type Level = 'calm' | 'warning' | 'critical';

export interface Reading extends Estimate {
  readonly model: string | undefined;
  readonly overheadTokens: number;
  /** Absent when nobody knows the model's window. */
  readonly budget: Budget | undefined;
  readonly ladder: Ladder;
  readonly agentCompactsAt: Figure | undefined;
  /** Runs to the agent's own compaction or to the input limit, whichever comes first. */
  readonly forecast: Forecast | undefined;
  readonly level: Level;
  readonly events: readonly CompactionEvent[];
}

export interface ReadingOptions {
  readonly settings: Settings;
  readonly rules?: AgentRules;
  readonly countText?: CountText;
}

/** How close to the agent's own compaction each level begins, if no rung comes earlier. */
const NEAR_MARK = { warning: 0.8, critical: 0.92 };
/** Stands in for the truncate rung, as a share of the history rung, when layer 1 is not on. */
const NEAR_HISTORY = 0.9;

export function takeReading(thread: Thread, { settings, rules, countText }: ReadingOptions): Reading {
  const estimate = estimateNext(thread, countText);
  const budget = resolveBudget({
    user: userLimits(settings, thread.model),
    session: thread.stated,
    agent: rules,
    catalogue: lookUpModel(thread.model),
    peakTokens: thread.peakTokens,
  });
  const ladder = resolveLadder(settings, budget);
  const agentCompactsAt = budget && rules?.compactsAt?.(budget);
  const mark = agentCompactsAt?.tokens ?? Number.POSITIVE_INFINITY;
  return {
    ...estimate,
    model: thread.model,
    overheadTokens: thread.overheadTokens,
    budget,
    ladder,
    agentCompactsAt,
    forecast: budget && forecast(thread, estimate.tokens, Math.min(mark, budget.inputLimit)),
    level: levelOf(estimate.tokens, ladder, mark),
    events:
      estimate.anchorTokens === undefined && awaitsCall(thread)
        ? withAfter(thread.events, estimate.tokens, false)
        : thread.events,
  };
}

/** Until a call follows the last compaction, the reading is the best figure for what that compaction left. */
function awaitsCall({ events, callCount = 0 }: Thread): boolean {
  return firstCallSinceCompaction(events) >= callCount;
}

function levelOf(tokens: number, { rungs }: Ladder, mark: number): Level {
  if (rungs.history === undefined) return 'calm';
  if (tokens >= Math.min(rungs.history, mark * NEAR_MARK.critical)) return 'critical';
  const warningAt = Math.min(rungs.truncate ?? rungs.history * NEAR_HISTORY, mark * NEAR_MARK.warning);
  return tokens >= warningAt ? 'warning' : 'calm';
}

/** Pressure in whole percent, rounded down so that 100 means that the limit is reached. */
export function pressurePercent({ tokens, budget }: Pick<Reading, 'tokens' | 'budget'>): number | undefined {
  return budget && Math.floor((100 * tokens) / budget.inputLimit);
}

export interface Threshold {
  readonly name: keyof Ladder['rungs'] | 'agent' | 'limit';
  readonly tokens: number;
}

/** The rungs, the agent's own compaction and the input limit, lowest first. */
export function thresholds({ ladder, agentCompactsAt, budget }: Reading): Threshold[] {
  const candidates: [Threshold['name'], number | undefined][] = [
    ['evict', ladder.rungs.evict],
    ['truncate', ladder.rungs.truncate],
    ['history', ladder.rungs.history],
    ['agent', agentCompactsAt?.tokens],
    ['limit', budget?.inputLimit],
  ];
  return candidates
    .flatMap(([name, tokens]) => (tokens === undefined ? [] : [{ name, tokens }]))
    .sort((a, b) => a.tokens - b.tokens);
}
