import { findInHead } from '../../logs/rows';
import type { Agent } from '../agent';
import { fields, text } from '../narrow';
import { roots } from './home';
import { ClaudeCodeReader } from './reader';

/** Rows that a log may hold before its first message. */
const OPENING_ROWS = new Set<unknown>(['queue-operation', 'permission-mode', 'file-history-snapshot', 'last-prompt']);

export const claudeCode: Agent = {
  id: 'claude-code',
  name: 'Claude Code',
  typicalOverheadTokens: 18_000,
  recognizes(value) {
    const row = fields(value);
    const isMessage = typeof row.uuid === 'string' && 'parentUuid' in row && typeof row.type === 'string';
    return isMessage || OPENING_ROWS.has(row.type) || (row.type === 'summary' && 'leafUuid' in row);
  },
  createReader: (source) => new ClaudeCodeReader(source),
  roots,
  cwdOf: (file) => findInHead(file, (row) => text(fields(row).cwd)),
};
