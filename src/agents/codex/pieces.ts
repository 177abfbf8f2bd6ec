import { closeSync, openSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { readRange } from '../../logs/lines';
import { findInHead } from '../../logs/rows';
import type { Place } from '../agent';
import { amount, type Fields, fields, parseJson, text } from '../narrow';
import { codexHome } from './home';

const CWD = /"type":\s*"session_meta".*?"cwd":\s*("(?:[^"\\]|\\.)*")/;
const CWD_BYTES = 2048;

export interface Piece {
  readonly file: string;
  /** The offset at which the thread leaves this file. Absent for the newest. */
  readonly to?: number;
}

/** The payload of a rollout's own `session_meta` row. */
export function metaOf(file: string): Fields | undefined {
  return findInHead(file, (row) => (fields(row).type === 'session_meta' ? fields(fields(row).payload) : undefined), 3);
}

/** The first row is long, because it holds the instructions, but the folder comes early in it. */
export function cwdOf(file: string): string | undefined {
  const fd = openSync(file, 'r');
  try {
    const quoted = CWD.exec(readRange(fd, 0, CWD_BYTES)?.toString() ?? '')?.[1];
    return text(quoted ? parseJson(quoted) : metaOf(file)?.cwd);
  } finally {
    closeSync(fd);
  }
}

/**
 * The files of a thread, oldest first. A fork or a revert holds only its new rows, and points to the file before it.
 * Where that one is gone, the list starts with a file that has a `history_base`.
 */
export function piecesOf(file: string, place: Place): Piece[] {
  const pieces: Piece[] = [{ file }];
  let rollouts: string[] | undefined;
  for (let newest = file; ; ) {
    const base = fields(metaOf(newest)?.history_base);
    const [id, to] = [text(base.thread_id), amount(base.end_byte_offset)];
    if (!id || !to) return pieces;
    rollouts ??= rolloutsAround(file, place);
    // A segment's name ends in its own id, and the first file's in the thread's.
    const earlier = rollouts.find((name) => name.endsWith(`${id}.jsonl`));
    if (!earlier || pieces.some((piece) => piece.file === earlier)) return pieces;
    pieces.unshift({ file: earlier, to });
    newest = earlier;
  }
}

function rolloutsAround(file: string, place: Place): string[] {
  const dir = path.dirname(path.resolve(file));
  const isFiled = /\d{4}[\\/]\d\d[\\/]\d\d$/.test(dir);
  const home = isFiled ? path.resolve(dir, '../../../..') : codexHome(place);
  return [
    ...filesIn(dir, false),
    ...filesIn(path.join(home, 'sessions'), true),
    ...filesIn(path.join(home, 'archived_sessions'), true),
  ];
}

function filesIn(dir: string, recursive: boolean): string[] {
  try {
    return readdirSync(dir, { recursive, encoding: 'utf8' }).map((name) => dir + path.sep + name);
  } catch {
    return [];
  }
}
