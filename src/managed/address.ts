import path from 'node:path';
import { vscodeChat } from '../agents/vscode-chat';
import { sessionKey } from '../engine/session';
import { sessionDir } from '../store/session-dir';

/** Names a thread. A chat has its own, whose scope is empty, and one for each of its sub-agents. */
export interface Address {
  readonly chatId: string;
  /** Letters and digits. */
  readonly scope: string;
}

export function sessionId({ chatId, scope }: Address): string {
  return scope ? `${chatId}-${scope}` : chatId;
}

export function keyOf(address: Address): string {
  return sessionKey(vscodeChat.id, sessionId(address));
}

/** Holds all that is stored for a chat, watched or managed, and is deleted with it. */
export function chatDir(storage: string, chatId: string): string {
  return sessionDir(storage, sessionKey(vscodeChat.id, chatId));
}

export function threadDir(storage: string, { chatId, scope }: Address): string {
  return path.join(chatDir(storage, chatId), scope ? `managed-${scope}` : 'managed');
}

export function chatFiles(chatFolders: readonly string[], chatId: string): string[] {
  const name = encodeURIComponent(chatId);
  return chatFolders.flatMap((folder) => [`${name}.jsonl`, `${name}.json`].map((file) => path.join(folder, file)));
}
