export type EventKind = 'evict' | 'truncate' | 'history' | 'emergency';

export interface CompactionEvent {
  /** Unique in its session, and the same each time the session is read. */
  readonly id: string;
  readonly kind: EventKind;
  readonly by: 'agent' | 'manometer';
  /** Absent where the log does not say. */
  readonly trigger?: 'manual' | 'automatic';
  readonly outcome: 'running' | 'done' | 'failed' | 'cancelled' | 'undone';
  /** No record explains this fall in the reported prompt. */
  readonly inferred: boolean;
  readonly before: number;
  /** Equals `before` while the event runs, and when it changed nothing. */
  readonly after: number;
  /** `after` is an estimate until the next anchor measures it. */
  readonly measured: boolean;
  /** The index of the first call after the event. */
  readonly callIndex: number;
  readonly at?: number;
  readonly durationMs?: number;
  /** The threshold that fired. */
  readonly thresholdTokens?: number;
  /** What the summary calls cost. */
  readonly spentTokens?: number;
  /** Why it failed. Never message text. */
  readonly reason?: string;
}

/** The share removed, in whole percent: 100,000 → 25,000 is 75. */
export function savedPercent({ before, after }: Pick<CompactionEvent, 'before' | 'after'>): number {
  return before > after ? Math.round((100 * (before - after)) / before) : 0;
}

/** The index of the first call after the newest finished event, and 0 without one. */
export function firstCallSinceCompaction(events: readonly CompactionEvent[]): number {
  return events.findLast((event) => event.outcome === 'done')?.callIndex ?? 0;
}

/** Gives the newest finished event the figure of the call that followed it, or a better estimate of it. */
export function withAfter(
  events: readonly CompactionEvent[],
  after: number,
  measured: boolean,
): readonly CompactionEvent[] {
  const index = events.findLastIndex((event) => event.outcome === 'done');
  const event = events[index];
  return event && !event.measured ? events.with(index, { ...event, after, measured }) : events;
}
