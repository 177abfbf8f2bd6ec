import type { Agent } from '../agent';

export const codex: Agent = {
  id: 'codex',
  name: 'Codex',
  typicalOverheadTokens: 18_000,
  recognizes: () => false,
  createReader: () => {
    throw new Error('no reader');
  },
  roots: () => [],
};
