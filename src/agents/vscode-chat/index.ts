import type { Agent } from '../agent';

export const vscodeChat: Agent = {
  id: 'vscode-chat',
  name: 'Copilot',
  typicalOverheadTokens: 18_000,
  recognizes: () => false,
  createReader: () => {
    throw new Error('no reader');
  },
  roots: () => [],
};
