import type { Agent } from '../agent';
import { fields } from '../narrow';
import { GeminiReader } from './reader';
import { geminiRoots, projectRootOf } from './roots';

export const geminiCli: Agent = {
  id: 'gemini-cli',
  name: 'Gemini CLI',
  typicalOverheadTokens: 9000,
  recognizes: (row) => typeof fields(row).sessionId === 'string' && typeof fields(row).projectHash === 'string',
  createReader: (source) => new GeminiReader(source),
  roots: geminiRoots,
  cwdOf: projectRootOf,
};
