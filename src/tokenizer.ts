import { Tiktoken } from 'js-tiktoken/lite';
import o200k from 'js-tiktoken/ranks/o200k_base';

const encoding = new Tiktoken(o200k);

/** Importing this module takes about a second, so it is a bundle of its own: see `logs/count.ts`. */
export function countTokens(text: string): number {
  return (text.match(/[\s\S]{1,400}/gu) ?? []).reduce(
    (total, piece) => total + encoding.encode(piece, [], []).length,
    0,
  );
}
