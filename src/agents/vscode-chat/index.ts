import type { Agent } from '../agent';
import { isChatRow } from './chat';
import { ChatReader } from './reader';
import { chatRoots } from './roots';

export const vscodeChat: Agent = {
  id: 'vscode-chat',
  name: 'Copilot',
  typicalOverheadTokens: 18_000,
  recognizes: isChatRow,
  createReader: (source) => new ChatReader(source),
  roots: chatRoots,
  losesUsage: true,
};
