import { readFileSync } from 'node:fs';
import path from 'node:path';
import { DEFAULT_SETTINGS } from '../../../src/engine/settings';
import { countTokens } from '../../../src/tokenizer';
import { planTrim } from '../../../src/trim/plan';
import { writeTrim } from '../../../src/trim/write';
import { placeIn, scratch, write } from '../support';
import { ID } from './logs';

const PATHS = {
  'claude-code': `.claude/projects/-work-shop/${ID}.jsonl`,
  codex: `.codex/sessions/2027/01/04/rollout-2027-01-04T10-00-00-${ID}.jsonl`,
};

/** Writes a log where its agent would, in a new home. */
export function install({ rows }, home = scratch()) {
  const agent = rows[0].type === 'session_meta' ? 'codex' : 'claude-code';
  return { home, file: write(path.join(home, PATHS[agent]), rows) };
}

export const plan = ({ home, file }, options = {}) =>
  planTrim(file, { place: placeIn(home), settings: DEFAULT_SETTINGS, countText: countTokens, ...options });

export async function trim(session, options = {}) {
  const planned = plan(session, options);
  const mark = await writeTrim(planned);
  const text = readFileSync(planned.copyFile, 'utf8');
  const rows = text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  return {
    ...mark,
    home: session.home,
    file: planned.copyFile,
    id: planned.preview.copyId,
    dir: planned.evictedDir,
    text,
    rows,
  };
}

/** The content of the file that a stub names. */
export const readBack = (stub) => readFileSync(/; read (.*?\.txt)\]/.exec(stub)[1], 'utf8');
