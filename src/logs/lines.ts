import { closeSync, openSync, readSync } from 'node:fs';

export interface Line {
  /** Without its line feed, and valid only until the next line is taken. Absent for a line over the limit. */
  readonly bytes: Buffer | undefined;
  /** The offset after the line and its line feed. */
  readonly end: number;
  /** False for a last line that has no line feed yet. */
  readonly terminated: boolean;
}

export const MOST_LINE_BYTES = 64 * 2 ** 20;
const FIRST_CHUNK_BYTES = 2 ** 16;
const CHUNK_BYTES = 2 ** 20;
const LINE_FEED = 10;

const decoder = new TextDecoder();

/** Decodes UTF-8 and drops a byte order mark. */
export function decode(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

/** Yields the lines between two offsets, in memory that depends on the longest line alone. */
export function* readLines(file: string, from = 0, to = Number.POSITIVE_INFINITY): Generator<Line> {
  const fd = openSync(file, 'r');
  try {
    let buffer = Buffer.allocUnsafe(FIRST_CHUNK_BYTES);
    let start = from;
    let position = from;
    for (;;) {
      const chunk = buffer.subarray(
        0,
        readSync(fd, buffer, 0, Math.max(0, Math.min(buffer.length, to - position)), position),
      );
      if (chunk.length === 0) break;
      // A line that began in an earlier chunk is read again whole, once its end shows that it is within the limit.
      for (let feed = chunk.indexOf(LINE_FEED); feed >= 0; feed = chunk.indexOf(LINE_FEED, feed + 1)) {
        const bytes =
          start >= position ? chunk.subarray(start - position, feed) : readRange(fd, start, position + feed);
        start = position + feed + 1;
        yield { bytes, end: start, terminated: true };
      }
      position += chunk.length;
      if (chunk.length === FIRST_CHUNK_BYTES) buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    }
    if (start < position) yield { bytes: readRange(fd, start, position), end: position, terminated: false };
  } finally {
    closeSync(fd);
  }
}

export function readRange(fd: number, from: number, to: number): Buffer | undefined {
  if (to - from > MOST_LINE_BYTES) return undefined;
  const bytes = Buffer.allocUnsafe(to - from);
  return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, from));
}
