import o200k from 'js-tiktoken/ranks/o200k_base';
import { NO_RANK, Vocabulary } from './vocabulary';

/** Merging is quadratic, so an unbroken run is cut into parts of this size. No token is longer. */
const MOST_PIECE_BYTES = 128;
/** A longer text is sampled. Agents cut a tool's output at about this size. */
const MOST_CHARACTERS = 65_536;
const SAMPLES = 128;

const vocabulary = new Vocabulary(o200k.bpe_ranks);
const pieces = new RegExp(o200k.pat_str, 'yu');
const encoder = new TextEncoder();
const bytes = new Uint8Array(3 * MOST_CHARACTERS);
/** Where each part of the piece being merged starts, and the rank of that part joined to the next. */
const starts = new Int32Array(MOST_PIECE_BYTES + 1);
const ranks = new Int32Array(MOST_PIECE_BYTES);

/**
 * Counts o200k tokens with js-tiktoken's ranks, and takes special tokens for plain text. The library's own encoder
 * needs a second and 70 MB to start, which is more than a reading may cost. See `logs/count.ts` for how this loads.
 */
export function countTokens(text: string): number {
  if (text.length <= MOST_CHARACTERS) return countAll(text);
  const length = MOST_CHARACTERS / SAMPLES;
  const step = text.length / SAMPLES;
  const samples = Array.from({ length: SAMPLES }, (_, i) => text.slice(i * step).slice(0, length));
  return Math.round((countAll(samples.join('')) * text.length) / MOST_CHARACTERS);
}

function countAll(text: string): number {
  const isAscii = encoder.encodeInto(text, bytes).written === text.length;
  let tokens = 0;
  let from = 0;
  pieces.lastIndex = 0;
  for (let index = 0; pieces.test(text); index = pieces.lastIndex) {
    const to = isAscii ? pieces.lastIndex : skipUnits(from, pieces.lastIndex - index);
    for (; from < to; from += MOST_PIECE_BYTES) tokens += countPiece(from, Math.min(to, from + MOST_PIECE_BYTES));
    from = to;
  }
  return tokens;
}

/** The offset in `bytes` that lies so many UTF-16 units after `from`. */
function skipUnits(from: number, units: number): number {
  let offset = from;
  for (let left = units; left > 0; left--) {
    const lead = bytes[offset] ?? 0;
    offset += lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (lead >= 0xf0) left--;
  }
  return offset;
}

/** Byte pair encoding: joins the neighbours of the lowest rank until no two make a token. */
function countPiece(from: number, to: number): number {
  if (to - from === 1 || vocabulary.rankOf(bytes, from, to) !== NO_RANK) return 1;
  let parts = to - from;
  for (let i = 0; i <= parts; i++) starts[i] = from + i;
  for (let i = 0; i < parts - 1; i++) ranks[i] = rankOfPair(i);
  while (parts > 1) {
    let best = 0;
    for (let i = 1; i < parts - 1; i++) if ((ranks[i] ?? 0) < (ranks[best] ?? 0)) best = i;
    if (ranks[best] === NO_RANK) break;
    parts--;
    for (let i = best + 1; i <= parts; i++) {
      starts[i] = starts[i + 1] ?? 0;
      ranks[i] = ranks[i + 1] ?? 0;
    }
    if (best > 0) ranks[best - 1] = rankOfPair(best - 1);
    if (best < parts - 1) ranks[best] = rankOfPair(best);
  }
  return parts;
}

function rankOfPair(part: number): number {
  return vocabulary.rankOf(bytes, starts[part] ?? 0, starts[part + 2] ?? 0);
}
