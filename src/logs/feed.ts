import { closeSync, openSync } from 'node:fs';
import type { LogReader } from '../agents/agent';
import { parseJson } from '../agents/narrow';
import { Backlog } from './backlog';
import { decode, readLines, readRange } from './lines';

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

/** Gives a reader the lines between two offsets. Returns the offset from which to go on when the file grows. */
export function feed(reader: LogReader, file: string, options: FeedOptions): number {
  const { from, to, skimUntil } = options;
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
    if (!skimmed || isTextNeeded || !options.maySkim()) return pushWhole(readRange(fd, start, end));
    if (skimmed.row) reader.push(skimmed.row);
    options.onSkim();
  });
  try {
    let start = from;
    for (const { bytes, end, terminated } of readLines(file, from, to)) {
      // The writer is still at this line. It is read again when the file grows.
      if (!terminated && typeof (bytes && parseJson(decode(bytes))) !== 'object') break;
      const skimmed = skimUntil !== undefined && bytes ? reader.skim?.(bytes) : undefined;
      if (skimmed === 'nothing') {
        // No reading depends on it.
      } else if (reader.skim && end < (skimUntil ?? 0)) {
        backlog.add({ start, end, skimmed });
      } else {
        backlog.flush();
        pushWhole(bytes);
      }
      start = end;
    }
    backlog.flush();
    return start;
  } finally {
    closeSync(fd);
  }
}
