import { closeSync, openSync } from 'node:fs';
import type { LogReader } from '../agents/agent';
import { parseJson } from '../agents/narrow';
import { Backlog } from './backlog';
import { BLOCK_BYTES, decode, readBlocks, readRange } from './lines';

export interface FeedOptions {
  readonly from: number;
  readonly to: number;
  /** Lines that end before this offset may be skimmed. Absent to read all lines whole. */
  readonly skimUntil?: number;
  /** False until the first report, whose entries show the overhead. */
  maySkim(): boolean;
  /** A line was taken without its text. */
  onSkim(): void;
  onSkip?(cause: string): void;
}

/** What a reader gets to skim of each end of a line that is longer than a block. */
const END_BYTES = 8192;

/** Gives a reader the lines between two offsets. Returns the offset from which to go on when the file grows. */
export function feed(reader: LogReader, file: string, options: FeedOptions): number {
  const { from, to } = options;
  const skimUntil = reader.skim && options.skimUntil;
  const pushWhole = (bytes: Buffer | undefined): void => {
    const source = bytes && decode(bytes);
    const row = source && parseJson(source);
    if (row) reader.push(row);
    else if (source?.trim() !== '') {
      reader.markGap();
      options.onSkip?.(bytes ? 'a line is not valid JSON' : 'a line is over the 64 MiB limit');
    }
  };
  const fd = openSync(file, 'r');
  const backlog = new Backlog(({ start, end, skimmed }, isTextNeeded) => {
    if (!skimmed || isTextNeeded) return pushWhole(readRange(fd, start, end));
    skimmed.apply?.();
    options.onSkim();
  });

  /** One string for a block of lines costs far less than one for each line. Each of its characters is a byte. */
  const takeLines = (block: Buffer, offset: number): void => {
    const isLong = block.length > BLOCK_BYTES;
    const lines = isLong
      ? block.toString('latin1', 0, END_BYTES) + block.toString('latin1', block.length - END_BYTES)
      : block.toString('latin1');
    for (let start = 0, end = 0; start < lines.length; start = end) {
      end = lines.indexOf('\n', start) + 1 || lines.length;
      // A line that was cut short is left to the parser, which reports it.
      const isClosed = lines[end - 2] === '}' || lines[end - 3] === '}' || lines[end - 1] === '}';
      const skimmed = skimUntil !== undefined && isClosed ? reader.skim?.(lines.slice(start, end)) : undefined;
      if (skimmed === 'nothing') continue;
      const byteEnd = isLong ? block.length : end;
      if (offset + byteEnd <= (skimUntil ?? 0) && options.maySkim()) {
        backlog.add({ start: offset + start, end: offset + byteEnd, skimmed });
      } else {
        backlog.flush();
        pushWhole(block.subarray(start, byteEnd));
      }
    }
  };

  try {
    let offset = from;
    for (const { bytes, end, terminated } of readBlocks(file, from, to)) {
      // The writer is still at this line. It is read again when the file grows.
      if (!terminated && typeof (bytes && parseJson(decode(bytes))) !== 'object') break;
      if (bytes) takeLines(bytes, offset);
      else backlog.add({ start: offset, end, skimmed: undefined });
      offset = end;
    }
    backlog.flush();
    return offset;
  } finally {
    closeSync(fd);
  }
}
