import { apportion } from '../engine/apportion';
import { estimateNext } from '../engine/estimate';
import { TAIL_TOKENS } from '../engine/layers/room';
import { protectedTail } from '../engine/layers/rounds';
import { type CountText, createSizer, type SizeEntry, sumTokens } from '../engine/sizing';
import type { Context, Entry } from '../engine/thread';

export interface Measured {
  /** The size of the next request. */
  readonly tokens: number;
  /** Gives each of `entries` its share of that, and counts any other, such as a stub. */
  readonly size: SizeEntry;
  /** How much of the end stays as it is, in those sizes. */
  readonly tailTokens: number;
}

/** Results in this range are long enough to outweigh their framing, and short enough to count at once. */
const SAMPLE = { results: 16, leastCharacters: 1000, mostCharacters: 12_000 };
const SCALE = { least: 0.5, most: 2 };

/** What is freed is most of the request, so its size comes from the anchors: an estimate's error would swamp the rest. */
export function measure(context: Context, entries: readonly Entry[], countText: CountText): Measured {
  const { tokens } = estimateNext(context, countText);
  const shares = new Map(entries.map(({ id }) => [id, 0]));
  for (const sized of apportion(context, tokens).entries) shares.set(sized.entry.id, sized.tokens);
  const count = createSizer(context.model, countText);
  const sample = context.entries
    .filter(({ kind, text }) => kind === 'result' && text.length > SAMPLE.leastCharacters)
    .filter(({ text }) => text.length < SAMPLE.mostCharacters)
    .slice(-SAMPLE.results);
  const ratio = sumTokens(sample, (entry) => shares.get(entry.id) ?? 0) / sumTokens(sample, count);
  const scale = ratio >= SCALE.least && ratio <= SCALE.most ? ratio : 1;
  const counted: SizeEntry = (entry) => Math.round(scale * count(entry));
  const size: SizeEntry = (entry) => shares.get(entry.id) ?? counted(entry);
  // A share may include reasoning that the log does not size, so the tail must be long enough by a plain count too.
  const tail = context.entries.slice(protectedTail(context.entries, TAIL_TOKENS, counted).start);
  const tailTokens = sumTokens(tail, (entry) => (entry.kind === 'thinking' ? 0 : size(entry)));
  return { tokens, size, tailTokens: Math.max(TAIL_TOKENS, tailTokens) };
}
