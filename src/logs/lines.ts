import { closeSync, openSync, readSync } from 'node:fs';

/** One line, or several whole ones. */
export interface Lines {
  /** Valid only until the next are taken. Absent for a line over the limit. */
  readonly bytes: Buffer | undefined;
  /** The offset after the last line and its line feed. */
  readonly end: number;
  /** False for a last line that has no line feed yet. It always comes alone. */
  readonly terminated: boolean;
}

export const MOST_LINE_BYTES = 64 * 2 ** 20;
/** A string of this size is still allocated among the short-lived objects, which cost next to nothing to collect. */
export const BLOCK_BYTES = 120 * 2 ** 10;
/** Most readers of a file's opening rows stop within this. */
const FIRST_BLOCK_BYTES = 32 * 2 ** 10;
const LINE_FEED = 10;

const decoder = new TextDecoder();

/** Decodes UTF-8 and drops a byte order mark. */
export function decode(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

/** Yields blocks of whole lines with their line feeds, in memory that depends on the longest line alone. */
export function* readBlocks(file: string, from = 0, to = Number.POSITIVE_INFINITY): Generator<Lines> {
  const fd = openSync(file, 'r');
  try {
    const buffer = Buffer.allocUnsafe(BLOCK_BYTES);
    let spare: Buffer | undefined;
    let start = from;
    let position = from;
    for (;;) {
      const length = Math.max(0, Math.min(position === from ? FIRST_BLOCK_BYTES : BLOCK_BYTES, to - position));
      const chunk = buffer.subarray(0, readSync(fd, buffer, 0, length, position));
      if (chunk.length === 0) break;
      const isLong = start < position;
      const feed = isLong ? chunk.indexOf(LINE_FEED) : chunk.lastIndexOf(LINE_FEED);
      position += feed < 0 ? chunk.length : feed + 1;
      if (feed < 0) continue;
      // A line that began in an earlier chunk is read again whole, once its end shows that it is within the limit.
      const bytes = isLong ? readRange(fd, start, position, spare) : chunk.subarray(0, feed + 1);
      if (isLong && bytes && bytes.length > (spare?.length ?? 0)) spare = bytes;
      start = position;
      yield { bytes, end: position, terminated: true };
    }
    if (start < position) yield { bytes: readRange(fd, start, position), end: position, terminated: false };
  } finally {
    closeSync(fd);
  }
}

/** Yields the lines between two offsets one by one, without their line feeds. */
export function* readLines(file: string, from?: number, to?: number): Generator<Lines> {
  for (const block of readBlocks(file, from, to)) {
    const { bytes, terminated } = block;
    if (!bytes || !terminated) {
      yield block;
      continue;
    }
    for (let start = 0; start < bytes.length; ) {
      const feed = bytes.indexOf(LINE_FEED, start);
      if (feed < 0) return;
      yield { bytes: bytes.subarray(start, feed), end: block.end - bytes.length + feed + 1, terminated };
      start = feed + 1;
    }
  }
}

/** Undefined for more than a line may hold. Reads into `spare` if that is large enough. */
export function readRange(fd: number, from: number, to: number, spare?: Buffer): Buffer | undefined {
  if (to - from > MOST_LINE_BYTES + 1) return undefined;
  const bytes = spare && spare.length >= to - from ? spare : Buffer.allocUnsafe(to - from);
  return bytes.subarray(0, readSync(fd, bytes, 0, to - from, from));
}
