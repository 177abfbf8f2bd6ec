import { parseJson } from '../agents/narrow';
import { decode, readLines } from './lines';

/** Yields the parsed lines of a log, and undefined for a line that is blank, damaged or too long. */
export function* readRows(file: string, from?: number, to?: number): Generator<unknown> {
  for (const { bytes } of readLines(file, from, to)) yield bytes && parseJson(decode(bytes));
}

/** The first answer that `pick` gives on the opening rows of a log. */
export function findInHead<T>(file: string, pick: (row: unknown) => T | undefined, mostRows = 200): T | undefined {
  let rows = 0;
  for (const row of readRows(file)) {
    const found = pick(row);
    if (found !== undefined || ++rows >= mostRows) return found;
  }
  return undefined;
}
