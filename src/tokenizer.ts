import { Tiktoken } from 'js-tiktoken/lite';
import o200k from 'js-tiktoken/ranks/o200k_base';
import { RankTable } from './rank-table';

/** A longer text is sampled. Agents cut a tool's output at about this size. */
const MOST_CHARACTERS = 65_536;
const SAMPLES = 128;
/** Merging is quadratic in the bytes of a piece, so a long run is cut, and a text gets only so many steps. */
const PARTS = /[\s\S]{1,48}/gu;
const MOST_MERGE_STEPS = 120_000;
/** The memo's keys are slices of texts, and keep those alive. */
const MEMO_CHARACTERS = 2_000_000;

const ranks = new RankTable(o200k.bpe_ranks);
/** Its own map of the ranks takes a second and 70 MB to build. It gets single pieces, so its pattern takes all. */
const encoding = Object.assign(new Tiktoken({ ...o200k, pat_str: '[^]+', bpe_ranks: '' }), { rankMap: ranks });
const pieces = new RegExp(o200k.pat_str, 'gu');
const memo = new Map<string, number>();
let memoCharacters = 0;

/** Counts o200k tokens, and takes special tokens for plain text. A bundle of its own: see `logs/count.ts`. */
export function countTokens(text: string): number {
  if (text.length <= MOST_CHARACTERS) return Math.round(count(text));
  const step = text.length / SAMPLES;
  const samples = Array.from({ length: SAMPLES }, (_, i) => text.slice(i * step).slice(0, MOST_CHARACTERS / SAMPLES));
  return Math.round((count(samples.join('')) * text.length) / MOST_CHARACTERS);
}

/** Most pieces are one token. Once the steps are spent, the others count at the rate seen so far. */
function count(text: string): number {
  memoCharacters += text.length;
  if (memoCharacters > MEMO_CHARACTERS) {
    memo.clear();
    memoCharacters = 0;
  }
  const merged = { tokens: 0, bytes: 0, steps: 0 };
  const paid = new Set<string>();
  let whole = 0;
  let unmergedBytes = 0;
  for (const piece of text.match(pieces) ?? []) {
    if (isToken(piece)) {
      whole++;
      continue;
    }
    for (const part of piece.match(PARTS) ?? []) {
      const bytes = Buffer.byteLength(part);
      if (paid.has(part)) {
        whole += merge(part);
      } else if (merged.steps > MOST_MERGE_STEPS) {
        unmergedBytes += bytes;
      } else {
        paid.add(part);
        merged.tokens += merge(part);
        merged.bytes += bytes;
        merged.steps += bytes ** 2;
      }
    }
  }
  return whole + merged.tokens * (1 + unmergedBytes / (merged.bytes || 1));
}

function isToken(piece: string): boolean {
  if (!memo.has(piece) && ranks.has(piece)) memo.set(piece, 1);
  return memo.get(piece) === 1;
}

function merge(part: string): number {
  const tokens = memo.get(part) ?? encoding.encode(part, [], []).length;
  memo.set(part, tokens);
  return tokens;
}
