import type { Agent } from '../agent';

export const cline: Agent = {
  id: 'cline',
  name: 'Cline',
  typicalOverheadTokens: 18_000,
  recognizes: () => false,
  createReader: () => {
    throw new Error('no reader');
  },
  roots: () => [],
};
