import type { Context, Entry } from './thread';

/** A reported prompt size, tied to the entries that the request held. */
export interface Anchor {
  readonly promptTokens: number;
  readonly model?: string;
  /** The call that reported it, in a thread that was read from a log. */
  readonly callIndex?: number;
  /** The figure is another's estimate, which stands in until the next report. */
  readonly isPresumed?: boolean;
  readonly count: number;
  readonly digest: number;
  readonly overheadTokens: number;
  /** How many user messages the session had seen. */
  readonly turn: number;
  /** The reported size of the answer, which stands for the model's own entries from `count` up to `end`. */
  readonly reply?: { readonly tokens: number; readonly end: number };
  /** The part of the answer that was reasoning, where the provider says so. */
  readonly reasoningTokens?: number;
  /** In a managed session, what the sizer made of the request as sent, tools included. */
  readonly sizedTokens?: number;
}

export interface AnchorMatch {
  readonly anchor: Anchor | undefined;
  /** How many newer anchors were passed over because the entries they covered have changed. */
  readonly skipped: number;
}

const NEWEST_KEPT = 64;
const FNV_OFFSET = 0x811c9dc5;
const FNV_PRIME = 0x01000193;

/** Brings `digests` up to date with `entries`, in time proportional to the entries it has not seen. */
export function extendDigests(digests: number[], entries: readonly Entry[]): number[] {
  if (digests.length === 0) digests.push(FNV_OFFSET);
  for (const { id } of entries.slice(digests.length - 1)) {
    let digest = Math.imul((digests.at(-1) ?? FNV_OFFSET) ^ id.length, FNV_PRIME);
    for (let i = 0; i < id.length; i++) digest = Math.imul(digest ^ id.charCodeAt(i), FNV_PRIME);
    digests.push(digest);
  }
  return digests;
}

function matches(anchor: Anchor, digests: readonly number[]): boolean {
  return digests[anchor.count] === anchor.digest;
}

export function findAnchor({ anchors, digests }: Pick<Context, 'anchors' | 'digests'>): AnchorMatch {
  const index = anchors.findLastIndex((anchor) => matches(anchor, digests));
  return { anchor: anchors[index], skipped: anchors.length - 1 - index };
}

/** Drops the anchors whose entries were rewritten, restored away or cut. */
export function pruneAnchors(anchors: readonly Anchor[], digests: readonly number[]): Anchor[] {
  return anchors.filter((anchor) => matches(anchor, digests));
}

/** Keeps the newest anchors, and the first and last of each turn, because a rewind lands between turns. */
export function retainAnchors(anchors: readonly Anchor[]): Anchor[] {
  return anchors.filter(
    ({ turn }, i) =>
      i >= anchors.length - NEWEST_KEPT || anchors[i - 1]?.turn !== turn || anchors[i + 1]?.turn !== turn,
  );
}
