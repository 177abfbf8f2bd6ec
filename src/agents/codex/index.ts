import type { Agent } from '../agent';
import { fields, isFields } from '../narrow';
import { roots } from './home';
import { cwdOf } from './pieces';
import { CodexReader } from './reader';

const OWN_ROWS = new Set<unknown>(['session_meta', 'response_item', 'turn_context', 'event_msg']);

export const codex: Agent = {
  id: 'codex',
  name: 'Codex',
  typicalOverheadTokens: 8000,
  recognizes: (row) => OWN_ROWS.has(fields(row).type) && isFields(fields(row).payload),
  createReader: (source) => new CodexReader(source),
  roots,
  cwdOf,
};
