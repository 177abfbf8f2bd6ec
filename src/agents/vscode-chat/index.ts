import type { Agent } from '../agent';
import { fields } from '../narrow';
import { isChat } from './chat';
import { ChatReader } from './reader';
import { chatRoots } from './roots';

export const vscodeChat: Agent = {
  id: 'vscode-chat',
  name: 'Copilot',
  typicalOverheadTokens: 18_000,
  recognizes: (row) => isChat(fields(row).kind === 0 ? fields(row).v : row),
  createReader: (source) => new ChatReader(source),
  roots: chatRoots,
  losesUsage: true,
};
