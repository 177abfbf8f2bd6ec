import type { Agent } from '../agent';

export const claudeCode: Agent = {
  id: 'claude-code',
  name: 'Claude Code',
  typicalOverheadTokens: 18_000,
  recognizes: () => false,
  createReader: () => {
    throw new Error('no reader');
  },
  roots: () => [],
};
