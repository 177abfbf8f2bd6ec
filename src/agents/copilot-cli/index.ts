import path from 'node:path';
import { findInHead } from '../../logs/rows';
import type { Agent } from '../agent';
import { fields, text } from '../narrow';
import { TYPICAL_OVERHEAD_TOKENS } from './conversation';
import { CopilotCliReader } from './reader';

const OWN_TYPES = new Set<unknown>(['session.start', 'session.resume', 'session.usage_record', 'assistant.turn_start']);

export const copilotCli: Agent = {
  id: 'copilot-cli',
  name: 'Copilot CLI',
  typicalOverheadTokens: TYPICAL_OVERHEAD_TOKENS,
  recognizes: (row) => OWN_TYPES.has(fields(row).type) && fields(row).data !== undefined,
  createReader: (source) => new CopilotCliReader(source),
  roots: ({ env, home }) => [
    {
      dir: path.join(env.COPILOT_HOME || path.join(home, '.copilot'), 'session-state'),
      enters: (names) => names.length === 1,
      isLog: (names) => names[1] === 'events.jsonl',
    },
  ],
  cwdOf: (file) => findInHead(file, (row) => text(fields(fields(fields(row).data).context).cwd), 1),
};
