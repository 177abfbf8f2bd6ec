import type { SizedEntry } from '../apportion';
import { type CountText, createSizer, type SizeEntry, sumTokens } from '../sizing';
import { TAIL_TOKENS } from './room';
import { protectedTail } from './rounds';

export interface Measured {
  /** Gives each entry of the thread its share of the request, and counts any other, such as a stub. */
  readonly size: SizeEntry;
  /** How much of the end stays as it is, in those sizes. */
  readonly tailTokens: number;
}

/** Results in this range are long enough to outweigh their framing, and short enough to count at once. */
const SAMPLE = { results: 16, leastCharacters: 1000, mostCharacters: 12_000 };
const SCALE = { least: 0.5, most: 2 };

/** Sizes for trimming a watched thread. What is freed is most of the request, so an estimate's error would swamp the rest. */
export function measure(model: string | undefined, apportioned: readonly SizedEntry[], countText: CountText): Measured {
  const entries = apportioned.map(({ entry }) => entry);
  const shares = new Map(apportioned.map(({ entry, tokens }) => [entry.id, tokens]));
  const count = createSizer(model, countText);
  const sample = entries
    .filter(({ kind, text }) => kind === 'result' && text.length > SAMPLE.leastCharacters)
    .filter(({ text }) => text.length < SAMPLE.mostCharacters)
    .slice(-SAMPLE.results);
  const ratio = sumTokens(sample, (entry) => shares.get(entry.id) ?? 0) / sumTokens(sample, count);
  const scale = ratio >= SCALE.least && ratio <= SCALE.most ? ratio : 1;
  const counted: SizeEntry = (entry) => Math.round(scale * count(entry));
  const size: SizeEntry = (entry) => shares.get(entry.id) ?? counted(entry);
  // A share may include reasoning that the log does not size, so the tail must be long enough by a plain count too.
  const tail = entries.slice(protectedTail(entries, TAIL_TOKENS, counted).start);
  const tailTokens = sumTokens(tail, (entry) => (entry.kind === 'thinking' ? 0 : size(entry)));
  return { size, tailTokens: Math.max(TAIL_TOKENS, tailTokens) };
}
