import { type ScaleLinear, scaleLinear } from 'd3-scale';
import { type Reading, type Threshold, thresholds } from '../src/engine/reading';
import type { Call } from '../src/engine/thread';

/** A call, or the next request. */
export type Point = Call;

/** Where everything on the timeline goes, in pixels. */
export interface Plot {
  readonly x: ScaleLinear<number, number>;
  readonly y: ScaleLinear<number, number>;
  readonly next: Point;
  /** Where the present pace leads, as far as the plot reaches. */
  readonly ahead: Point | undefined;
  readonly lines: readonly (Threshold & { readonly labelY: number })[];
}

export const HEIGHT = 236;
export const MARGIN = { top: 18, right: 24, bottom: 22, left: 42 };

/** The forecast may add this share to the calls so far. */
const FORECAST_SHARE = 0.5;
/** Thresholds further above the peak than this would flatten the line. */
const HEADROOM = 2.5;
const LABEL_GAP = 17;

export function layOut(reading: Reading, calls: readonly Call[], width: number): Plot {
  const first = calls[0]?.index ?? 0;
  const afterLast = Math.max((calls.at(-1)?.index ?? -1) + 1, reading.events.at(-1)?.callIndex ?? 0);
  const next = { index: afterLast, promptTokens: reading.tokens };
  const { callsLeft = 0, tokensPerCall = 0 } = reading.forecast ?? {};
  const steps = Math.min(callsLeft, Math.ceil((next.index - first) * FORECAST_SHARE));
  const ahead =
    steps > 0 ? { index: next.index + steps, promptTokens: reading.tokens + steps * tokensPerCall } : undefined;

  const peak = calls.reduce((most, call) => Math.max(most, call.promptTokens), (ahead ?? next).promptTokens);
  const near = thresholds(reading).filter(({ tokens }) => tokens <= peak * HEADROOM);
  const x = scaleLinear([first, (ahead ?? next).index], [MARGIN.left, width - MARGIN.right]);
  const y = scaleLinear([0, 1.04 * Math.max(peak, near.at(-1)?.tokens ?? 1)], [HEIGHT - MARGIN.bottom, MARGIN.top]);

  let above = Number.NEGATIVE_INFINITY;
  const lines = near.reverse().map((threshold) => {
    above = Math.max(y(threshold.tokens), above + LABEL_GAP);
    return { ...threshold, labelY: above };
  });
  return { x, y, next, ahead, lines };
}

/** Of the points in one column of pixels only the highest and the lowest are drawn, so every peak and fall shows. */
export function pathThrough(points: readonly Point[], { x, y }: Plot): string {
  const columns = new Map<number, { low: Point; high: Point }>();
  for (const point of points) {
    const at = Math.round(x(point.index));
    const column = columns.get(at);
    if (!column) columns.set(at, { low: point, high: point });
    else if (point.promptTokens < column.low.promptTokens) column.low = point;
    else if (point.promptTokens > column.high.promptTokens) column.high = point;
  }
  const kept = [...columns.values()].flatMap(({ low, high }) => (low.index < high.index ? [low, high] : [high, low]));
  return `M${kept.map(({ index, promptTokens }) => `${x(index).toFixed(1)},${y(promptTokens).toFixed(1)}`).join('L')}`;
}

/** The position in `points` of the one nearest to a call's index. */
export function nearest(points: readonly Point[], index: number): number {
  const after = points.findIndex((point) => point.index >= index);
  if (after < 0) return points.length - 1;
  const gap = (position: number): number => Math.abs((points[position]?.index ?? Number.POSITIVE_INFINITY) - index);
  return gap(after - 1) < gap(after) ? after - 1 : after;
}
