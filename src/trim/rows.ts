import { type Fields, isFields, parseJson } from '../agents/narrow';
import { decode, readLines } from '../logs/lines';

/** Skips a damaged or half-written line, as the agents do. One that is too long to read would be lost, so it throws. */
export function* rowsToCopy(file: string, to: number): Generator<Fields> {
  for (const { bytes } of readLines(file, 0, to)) {
    if (!bytes) throw new Error('a line of the log is over the 64 MiB limit, and the copy would lack it');
    const row = parseJson(decode(bytes));
    if (isFields(row)) yield row;
  }
}
