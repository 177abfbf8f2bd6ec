/** The sizes that scale with the input limit less the fixed overhead. All are in tokens. */
export interface Room {
  readonly limit: number;
  readonly overhead: number;
  readonly tokens: number;
  /** The recent part that no rung touches. */
  readonly tail: number;
  /** The least that an edit must free to pay for rewriting the cache. */
  readonly batch: number;
  /** The most that the user's own messages may take before the oldest give way. */
  readonly userWords: number;
  /** The size that a summary is asked to stay under. */
  readonly summary: number;
  readonly isTooSmall: boolean;
}

export const TAIL_TOKENS = 10_000;

export function roomOf(limit: number, overhead: number): Room {
  const tokens = Math.max(0, limit - overhead);
  return {
    limit,
    overhead,
    tokens,
    tail: Math.min(TAIL_TOKENS, 0.15 * tokens),
    batch: Math.min(20_000, 0.2 * tokens),
    userWords: limit / 5,
    summary: Math.round(Math.min(4000, 0.1 * tokens)),
    isTooSmall: overhead > 0.6 * limit,
  };
}

/** Where a rung aims, so that it does not fire again on the next call. */
export function halfway({ overhead }: Room, rung: number): number {
  return (overhead + rung) / 2;
}

/** Claude signs each thinking block over all that precedes it, so an edit invalidates every later one. */
export function signsThinking(model: string | undefined): boolean {
  return /claude|opus|sonnet|haiku|fable|mythos/i.test(model ?? '');
}
