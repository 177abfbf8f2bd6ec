import path from 'node:path';
import type { Place } from '../agent';
import { type Fields, fields, parseJson } from '../narrow';
import { readIfPresent } from '../settings-file';

export const MESSAGES = '.messages.json';
export const COMPACTION = '.compaction.json';

export function dataFolder({ env, home }: Place): string {
  return env.CLINE_DATA_DIR || path.join(env.CLINE_DIR || path.join(home, '.cline'), 'data');
}

/** A session is up to three files, which differ in their endings. */
export function sibling(file: string, ending: string): string {
  return file.replace(/(\.messages|\.compaction)?\.json$/, '') + ending;
}

export function readDocument(file: string): Fields {
  return fields(parseJson(readIfPresent(file)));
}

/** A sub-agent has none of its own: it lies in its parent's folder, whose manifest has the folder's name. */
export function readManifest(file: string): Fields {
  const own = readDocument(sibling(file, '.json'));
  const folder = path.dirname(file);
  return own.session_id ? own : readDocument(path.join(folder, `${path.basename(folder)}.json`));
}
