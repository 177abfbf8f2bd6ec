import { createRequire } from 'node:module';

let tokenizer: typeof import('../tokenizer') | undefined;

/** Counts with o200k, and loads the tokenizer's bundle when the first text arrives. */
export function countWithTokenizer(text: string): number {
  if (text === '') return 0;
  tokenizer ??= createRequire(__filename)('./tokenizer.js');
  return tokenizer?.countTokens(text) ?? 0;
}
