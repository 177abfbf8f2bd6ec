import { type Anchor, findAnchor } from '../anchors';
import type { Estimate } from '../estimate';
import type { SizeEntry } from '../sizing';
import type { Outline } from './outline';
import type { Projected } from './projection';
import type { Calibration } from './state';

export interface GaugeInputs {
  /** Each names the stored thread, and covers the request as it was sent. */
  readonly anchors: readonly Anchor[];
  readonly calibration: Calibration | undefined;
  readonly model: string | undefined;
  readonly toolTokens: number;
  readonly size: SizeEntry;
  readonly limit: number;
}

/** How far below the truth a count by characters may fall: for new entries, and for those that a pruned anchor covered. */
const MARGIN = { fresh: 0.4, measuredOnce: 0.15 };
/** The weight of the sizer's own ratio against what anchors show, and the most that one pair of anchors may weigh. */
const PRIOR_TOKENS = 4000;
const MOST_WEIGHT = 10_000;
const RATIO = { least: 0.5, most: 3 };

/**
 * Sizes any projection of one thread, as the newest anchor plus the difference from the request that it covered. So a
 * new tail, a batch, a new system prompt and dropped thinking all move the figure alike.
 */
export class Gauge {
  readonly calibration: Calibration;
  readonly #inputs: GaugeInputs;
  readonly #anchor: Anchor | undefined;
  readonly #skipped: number;
  readonly #tailIndex: number;

  constructor(outline: Outline, inputs: GaugeInputs) {
    const { model } = inputs;
    const anchors = inputs.anchors.filter((anchor) => anchor.model === model && isCredible(anchor, inputs.limit));
    const { skipped } = findAnchor({ anchors, digests: outline.digests });
    const anchor = anchors.at(-1 - skipped);
    const known = inputs.calibration?.model === model ? inputs.calibration : undefined;
    this.#inputs = inputs;
    this.#anchor = anchor;
    this.#skipped = inputs.anchors.length - 1 - (anchor ? inputs.anchors.lastIndexOf(anchor) : -1);
    this.calibration = known ?? { model, ratio: 1, offset: 0 };
    if (anchor?.sizedTokens) {
      // The entries alone cannot have been more than the whole prompt.
      const most = anchor.promptTokens / Math.max(1, anchor.sizedTokens - inputs.toolTokens);
      // Until there are steps to learn from, a prompt above its estimate is put down to dense text, not to overhead.
      const prior = known?.ratio ?? Math.min(RATIO.most, Math.max(1, anchor.promptTokens / anchor.sizedTokens));
      const ratio = Math.min(most, learnRatio(anchors, prior));
      const seen = { count: anchor.count, digest: anchor.digest };
      this.calibration = { model, ratio, offset: anchor.promptTokens - ratio * anchor.sizedTokens, seen };
    }
    const { seen } = this.calibration;
    this.#tailIndex = seen && outline.startsWith(seen) ? outline.indexAfter(seen.count) : 0;
  }

  /** In the provider's tokens. */
  readonly size: SizeEntry = (entry) => this.calibration.ratio * this.#inputs.size(entry);

  sizedTokens(request: readonly Projected[]): number {
    return request.reduce((total, { entry }) => total + this.#inputs.size(entry), this.#inputs.toolTokens);
  }

  tokens(request: readonly Projected[], sizedTokens = this.sizedTokens(request)): number {
    return Math.max(0, Math.round(this.calibration.offset + this.calibration.ratio * sizedTokens));
  }

  /** The most that the request may turn out to be: all that joined or left it since the anchor is an estimate. */
  ceiling(request: readonly Projected[], tokens = this.tokens(request)): number {
    const added = this.#tail(request).reduce((total, { entry }) => total + this.size(entry), 0);
    const rest = Math.max(0, tokens - added);
    const restError = this.#anchor
      ? MARGIN.fresh * Math.min(rest, Math.abs(this.#anchor.promptTokens - rest))
      : rest * (this.#tailIndex > 0 ? MARGIN.measuredOnce : MARGIN.fresh);
    return Math.round(tokens + MARGIN.fresh * added + restError);
  }

  estimate(request: readonly Projected[], tokens = this.tokens(request)): Estimate {
    const anchorTokens = this.#anchor?.promptTokens;
    return {
      tokens,
      basis: this.#anchor ? 'anchored' : 'estimated',
      anchorTokens,
      tailTokens: tokens - (anchorTokens ?? 0),
      tailEntries: (this.#anchor ? this.#tail(request) : request).length,
      skippedAnchors: this.#skipped,
    };
  }

  #tail(request: readonly Projected[]): readonly Projected[] {
    return request.slice(request.findLastIndex(({ index }) => index < this.#tailIndex) + 1);
  }
}

/** A lifetime total in place of a prompt size would have every later request refused, so no report could correct it. */
function isCredible({ promptTokens, sizedTokens = 0 }: Anchor, limit: number): boolean {
  return sizedTokens > 0 && promptTokens < Math.max(limit, RATIO.most * sizedTokens);
}

/** Provider tokens per sized token, from how both moved between one anchor and the next. */
function learnRatio(anchors: readonly Anchor[], prior: number): number {
  let weights = PRIOR_TOKENS;
  let sum = prior * weights;
  anchors.forEach((anchor, i) => {
    const previous = anchors[i - 1] ?? anchor;
    const sized = (anchor.sizedTokens ?? 0) - (previous.sizedTokens ?? 0);
    if (sized === 0) return;
    const ratio = (anchor.promptTokens - previous.promptTokens) / sized;
    const weight = Math.min(MOST_WEIGHT, Math.abs(sized));
    sum += weight * Math.min(RATIO.most, Math.max(RATIO.least, ratio));
    weights += weight;
  });
  return sum / weights;
}
