import type { ImageSize } from './thread';

/** A tokenizer that is not public, as a sum over what can be counted. Fitted to the usage in real logs. */
export interface Tokenizer {
  readonly perToken: number;
  readonly perCharacter: number;
  /** The characters that it merges less often than o200k does. */
  readonly marks: RegExp;
  readonly perMark: number;
}

/** How one provider's models count a prompt. */
export interface ModelFamily {
  readonly pattern: RegExp;
  /** Provider tokens for each o200k token of an ordinary text. */
  readonly ratio: number;
  /** Absent where it is o200k. */
  readonly tokenizer?: Tokenizer;
  /** What a call and its result cost apart from their text. */
  readonly callTokens: number;
  readonly resultTokens: number;
  readonly imageTokens: (image: ImageSize) => number;
  /** Reasoning stays in the prompt only until the user's next turn. */
  readonly dropsReasoning?: boolean;
}

const byArea =
  (most: number) =>
  ({ width, height }: ImageSize): number =>
    Math.min(most, (width * height) / 750);
const byTile = ({ width, height }: ImageSize): number =>
  1.2 * Math.min(2500, Math.ceil(width / 32) * Math.ceil(height / 32));

const CAPITALS_AND_PUNCTUATION = /[!-/:-`{-~]+/g;
const OPENAI = { ratio: 1, callTokens: 12, resultTokens: 12, imageTokens: byTile };

/** The first match counts. */
const FAMILIES: readonly ModelFamily[] = [
  {
    pattern: /(opus-4[-.][7-9]|(opus|sonnet|haiku|fable|mythos)-[5-9])(?!\d)/i,
    ratio: 1.58,
    tokenizer: { perToken: 0.89, perCharacter: 0.117, marks: CAPITALS_AND_PUNCTUATION, perMark: 0.44 },
    callTokens: 60,
    resultTokens: 8,
    imageTokens: byArea(4784),
  },
  {
    pattern: /claude/i,
    ratio: 1.15,
    tokenizer: { perToken: 0.87, perCharacter: 0.048, marks: CAPITALS_AND_PUNCTUATION, perMark: 0.2 },
    callTokens: 60,
    resultTokens: 22,
    imageTokens: byArea(1600),
  },
  {
    pattern: /gemini|gemma/i,
    ratio: 1.15,
    tokenizer: { perToken: 0.85, perCharacter: 0.05, marks: /[\d\n]+/g, perMark: 0.58 },
    callTokens: 12,
    resultTokens: 13,
    imageTokens: () => 1100,
    dropsReasoning: true,
  },
  { pattern: /gpt-5(\.[0-5])?(?![.\d])|\bo[134]\b|codex-mini/i, ...OPENAI, dropsReasoning: true },
  { pattern: /gpt-/i, ...OPENAI },
];

/** Its ratio is learned from each session. */
export const UNKNOWN_FAMILY: ModelFamily = { pattern: /^/, ...OPENAI };

export function familyOf(model: string | undefined): ModelFamily {
  return FAMILIES.find(({ pattern }) => pattern.test(model ?? '')) ?? UNKNOWN_FAMILY;
}
