import { findAnchor } from './anchors';
import { type CountText, createSizer, sumTokens } from './sizing';
import { type Context, isFromModel } from './thread';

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

/** `countText` sees the tail only, so a lazy tokenizer stays unloaded when there is none. */
export function estimateNext(context: Context, countText?: CountText): Estimate {
  const { anchor, skipped } = findAnchor(context);
  const count = anchor?.count ?? 0;
  const reply = anchor?.reply && anchor.reply.end <= context.entries.length ? anchor.reply : undefined;
  const tail = context.entries
    .slice(count)
    .filter((entry, i) => !(reply && count + i < reply.end && isFromModel(entry)));
  const known = anchor ? anchor.promptTokens + (reply?.tokens ?? 0) - anchor.overheadTokens : 0;
  const tokens = Math.max(0, known + context.overheadTokens + sumTokens(tail, createSizer(context.model, countText)));
  return {
    tokens,
    basis: anchor && !context.hasGap ? 'anchored' : 'estimated',
    anchorTokens: anchor?.promptTokens,
    tailTokens: tokens - (anchor?.promptTokens ?? 0),
    tailEntries: context.entries.length - count,
    skippedAnchors: skipped,
  };
}
