import type { Agent } from '../agent';

export const copilotCli: Agent = {
  id: 'copilot-cli',
  name: 'Copilot CLI',
  typicalOverheadTokens: 18_000,
  recognizes: () => false,
  createReader: () => {
    throw new Error('no reader');
  },
  roots: () => [],
};
