import type { Agent } from '../agent';

export const geminiCli: Agent = {
  id: 'gemini-cli',
  name: 'Gemini CLI',
  typicalOverheadTokens: 18_000,
  recognizes: () => false,
  createReader: () => {
    throw new Error('no reader');
  },
  roots: () => [],
};
