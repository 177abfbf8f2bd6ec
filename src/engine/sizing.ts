import type { Entry, ImageSize } from './thread';

/** Counts a text in o200k tokens, or approximates that. */
export type CountText = (text: string) => number;

/** Sizes an entry in the tokens of one model's provider. */
export type SizeEntry = (entry: Entry) => number;

interface ModelFamily {
  readonly pattern: RegExp;
  /** Provider tokens per o200k token. */
  readonly ratio: number;
  readonly imageTokens: (image: ImageSize) => number;
}

const byArea =
  (most: number) =>
  ({ width, height }: ImageSize): number =>
    Math.min(most, (width * height) / 750);
const byTile = ({ width, height }: ImageSize): number =>
  1.2 * Math.min(2500, Math.ceil(width / 32) * Math.ceil(height / 32));

const OTHER: ModelFamily = { pattern: /^/, ratio: 1, imageTokens: byTile };
const FAMILIES: readonly ModelFamily[] = [
  { pattern: /(opus-4[-.][7-9]|(opus|sonnet|haiku|fable|mythos)-[5-9])(?!\d)/, ratio: 1.58, imageTokens: byArea(4784) },
  { pattern: /claude/, ratio: 1.15, imageTokens: byArea(1600) },
  { pattern: /gemini|gemma/, ratio: 1.15, imageTokens: () => 1100 },
];

const FRAMING_TOKENS: Partial<Record<Entry['kind'], number>> = { result: 12, call: 12, user: 5, injected: 5 };

/** Needs no tokenizer and takes no time to speak of, at about twice the error. */
export function countByCharacters(text: string): number {
  return text.length * 0.275;
}

export function createSizer(model: string | undefined, countText: CountText = countByCharacters): SizeEntry {
  const family = FAMILIES.find(({ pattern }) => pattern.test(model ?? '')) ?? OTHER;
  return (entry) => {
    let tokens = family.ratio * countText(entry.text) + (entry.hiddenTokens ?? 0) + (FRAMING_TOKENS[entry.kind] ?? 0);
    for (const image of entry.images ?? []) tokens += family.imageTokens(image);
    return Math.round(tokens);
  };
}

export function sumTokens(entries: readonly Entry[], size: SizeEntry): number {
  return entries.reduce((total, entry) => total + size(entry), 0);
}
