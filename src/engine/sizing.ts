import { familyOf, type ModelFamily } from './families';
import type { Entry } from './thread';

/** Counts a text in o200k tokens, or approximates that. */
export type CountText = (text: string) => number;

/** Sizes an entry in the tokens of one model's provider. */
export type SizeEntry = (entry: Entry) => number;

const MESSAGE_TOKENS = 5;
const SAMPLED_CHARACTERS = 24;
/** Alphabets other than the Latin one begin after ASCII, and CJK and emoji at `FIRST_WIDE`. */
const TOKENS_PER_CHARACTER = { ascii: 0.275, alphabet: 0.33, wide: 0.7 };
const FIRST_WIDE = 0x2e80;

/** An entry is sized again at each change to its session, and a tokenizer is too slow for that. */
const counts = new WeakMap<Entry, { readonly by: CountText; readonly family: ModelFamily; readonly tokens: number }>();

/** Needs no tokenizer and takes the same short time on any text, at about twice the error. */
export function countByCharacters(text: string): number {
  const samples = Math.min(text.length, SAMPLED_CHARACTERS);
  const { ascii, alphabet, wide } = TOKENS_PER_CHARACTER;
  let extra = 0;
  for (let i = 0; i < samples; i++) {
    const code = text.charCodeAt(Math.floor(((i + 0.5) * text.length) / samples));
    if (code > 0x7f) extra += (code < FIRST_WIDE ? alphabet : wide) - ascii;
  }
  return text.length * (ascii + extra / (samples || 1));
}

export function createSizer(model: string | undefined, countText: CountText = countByCharacters): SizeEntry {
  const family = familyOf(model);
  const { callTokens, resultTokens, imageTokens } = family;
  const framing: Partial<Record<Entry['kind'], number>> = {
    call: callTokens,
    result: resultTokens,
    user: MESSAGE_TOKENS,
    injected: MESSAGE_TOKENS,
    system: MESSAGE_TOKENS,
  };
  return (entry) => {
    let tokens = textTokens(entry, family, countText);
    for (const image of entry.images ?? []) tokens += imageTokens(image);
    return Math.round(tokens + (entry.hiddenTokens ?? 0) + (framing[entry.kind] ?? 0));
  };
}

function textTokens(entry: Entry, family: ModelFamily, countText: CountText): number {
  const { text } = entry;
  if (countText === countByCharacters) return family.ratio * countText(text);
  const known = counts.get(entry);
  if (known?.by === countText && known.family === family) return known.tokens;

  let tokens = countText(text);
  if (family.tokenizer) {
    const { perToken, perCharacter, marks, perMark } = family.tokenizer;
    const markCount = text.length - text.replace(marks, '').length;
    tokens = perToken * tokens + perCharacter * text.length + perMark * markCount;
  }
  counts.set(entry, { by: countText, family, tokens });
  return tokens;
}

export function sumTokens(entries: readonly Entry[], size: SizeEntry): number {
  return entries.reduce((total, entry) => total + size(entry), 0);
}
