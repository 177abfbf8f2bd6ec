import type { Skimmed } from '../agent';
import { fields, parseJson } from '../narrow';

const TYPE = /^\{"type":"([\w.]+)"/;
/** Rows that repeat the conversation for hooks, approvals and traces. They are most of a log's bytes. */
const ECHOES = /^(hook|permission|model)\.|^(tool\.execution_start|assistant\.turn_(start|end))$/;
const TEXT_ONLY = new Set<unknown>(['assistant.message', 'tool.execution_complete']);

export function skimLine(line: string, push: (row: unknown) => void): Skimmed | 'nothing' | undefined {
  const type = TYPE.exec(line)?.[1] ?? '';
  if (ECHOES.test(type)) return 'nothing';
  if (TEXT_ONLY.has(type)) return {};
  const row = type === 'session.usage_record' ? parseJson(Buffer.from(line, 'latin1').toString()) : undefined;
  const isMain =
    !fields(row).agentId && fields(fields(fields(row).data).usage).interactionType === 'conversation-agent';
  return row ? { apply: () => push(row), reports: isMain } : undefined;
}
