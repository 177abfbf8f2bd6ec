import { type Anchor, findAnchor } from './anchors';
import { familyOf, UNKNOWN_FAMILY } from './families';
import { type CountText, createSizer, type SizeEntry, sumTokens } from './sizing';
import { type Context, type Entry, isFromModel } from './thread';

/** The size of the next request, with its measured and estimated parts apart. */
export interface Estimate {
  readonly tokens: number;
  readonly basis: 'anchored' | 'estimated';
  /** The reported prompt that the figure rests on. Absent without an anchor. */
  readonly anchorTokens?: number;
  /** `tokens` less `anchorTokens`. Negative where more left the prompt than joined it. */
  readonly tailTokens: number;
  readonly tailEntries: number;
  /** Newer anchors that were passed over because the entries they covered have changed. */
  readonly skippedAnchors: number;
}

/** No estimate looks at the text before this many of the newest anchors. */
export const CALIBRATION_ANCHORS = 12;
/** The weight of a step is its size in tokens, up to `mostWeight`. A ratio of 1 starts with `priorWeight`. */
const CALIBRATION = { mostWeight: 2000, priorWeight: 300, leastRatio: 0.6, mostRatio: 2 };

/** `countText` is not called where there is no tail, so a lazy tokenizer stays unloaded. */
export function estimateNext(context: Context, countText?: CountText): Estimate {
  const { anchor, skipped } = findAnchor(context);
  const { entries, overheadTokens, model } = context;
  const size = createSizer(model, countText);
  const family = familyOf(model);

  let counted = sumTokens(anchor ? uncovered(entries, anchor, entries.length) : entries, size);
  if (counted > 0 && family === UNKNOWN_FAMILY) counted *= calibrate(context, size);
  // Another provider's tokenizer counts the same prompt differently.
  const rescale = anchor?.model && model ? family.ratio / familyOf(anchor.model).ratio : 1;
  const known = anchor ? rescale * carried(context, anchor, entries.length) - anchor.overheadTokens : 0;
  const tokens = Math.max(0, Math.round(known + overheadTokens + counted));
  const reported = anchor?.isPresumed ? undefined : anchor;
  return {
    tokens,
    basis: reported && !context.hasGap && rescale === 1 ? 'anchored' : 'estimated',
    anchorTokens: reported?.promptTokens,
    tailTokens: tokens - (reported?.promptTokens ?? 0),
    tailEntries: entries.length - (reported?.count ?? 0),
    skippedAnchors: skipped,
  };
}

/** An estimate needs the text of the entries from this anchor on. */
export function oldestAnchorUsed({ anchors, model }: Context): Anchor | undefined {
  return anchors.slice(familyOf(model) === UNKNOWN_FAMILY ? -CALIBRATION_ANCHORS : -1)[0];
}

/** The reasoning that `anchor` and its reply hold, and that a request with the first `count` entries no longer does. */
export function droppedReasoning({ entries, anchors }: Context, anchor: Anchor, count: number): number {
  const opensTurn = (index: number): boolean => {
    if (entries[index]?.kind !== 'user') return false;
    // Words that follow a tool's result steer the turn that is running.
    let before = index - 1;
    while (entries[before]?.kind === 'user') before--;
    return entries[before]?.kind !== 'result';
  };
  let next = anchor.count;
  while (next < count && !opensTurn(next)) next++;
  if (next >= count || !familyOf(anchor.model).dropsReasoning) return 0;

  let opened = anchor.count - 1;
  while (opened >= 0 && !opensTurn(opened)) opened--;
  return anchors
    .filter((each) => each.count > opened && each.count <= anchor.count)
    .reduce((total, each) => total + (each.reply ? (each.reasoningTokens ?? 0) : 0), 0);
}

function replyWithin({ reply }: Anchor, count: number): Anchor['reply'] {
  return reply && reply.end <= count ? reply : undefined;
}

/** What the provider's own figures say of a request with the first `count` entries. */
function carried(context: Context, anchor: Anchor, count: number): number {
  return anchor.promptTokens + (replyWithin(anchor, count)?.tokens ?? 0) - droppedReasoning(context, anchor, count);
}

/** The entries of that request which those figures leave out. */
function uncovered(entries: readonly Entry[], anchor: Anchor, count: number): Entry[] {
  const replyLength = (replyWithin(anchor, count)?.end ?? 0) - anchor.count;
  return entries.slice(anchor.count, count).filter((entry, i) => i >= replyLength || !isFromModel(entry));
}

/** How the recent steps between anchors compare with the sizes of their entries. */
function calibrate(context: Context, size: SizeEntry): number {
  const recent = context.anchors
    .slice(-CALIBRATION_ANCHORS)
    .filter(({ model, count, digest }) => model === context.model && context.digests[count] === digest);
  let weights = CALIBRATION.priorWeight;
  let weighted = weights;
  for (const [i, later] of recent.entries()) {
    const earlier = recent[i - 1];
    if (!earlier) continue;
    const counted = sumTokens(uncovered(context.entries, earlier, later.count), size);
    const expected = carried(context, earlier, later.count) + later.overheadTokens - earlier.overheadTokens;
    const ratio = (later.promptTokens - expected) / counted;
    // A step outside this range had some other cause.
    if (!(ratio >= CALIBRATION.leastRatio && ratio <= CALIBRATION.mostRatio)) continue;
    const weight = Math.min(counted, CALIBRATION.mostWeight);
    weights += weight;
    weighted += weight * ratio;
  }
  return weighted / weights;
}
