import { hash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { fields, parseJson, text } from '../agents/narrow';
import { vscodeChat } from '../agents/vscode-chat';
import type { CallEntry, Entry } from '../engine/thread';
import { causeOf } from '../errors';
import { JOURNAL_FILE } from '../store/managed-store';
import { sessionsDir } from '../store/session-dir';
import { type Address, chatDir, chatFiles, keyOf, threadDir } from './address';
import type { Environment } from './environment';
import { hostSummaryKind, retells } from './host-summary';
import { ManagedSession, type Prepared } from './session';
import { prepareSideRequest } from './side-request';
import type { Incoming } from './thread';

/** Older chats are read when they are shown or written to. */
const CHATS_READ_AT_START = 8;
const SCOPE_LENGTH = 6;

/** The managed threads of one window, and which of them a request belongs to. */
export class Chats {
  readonly #environment: Environment;
  readonly #sessions = new Map<string, ManagedSession>();

  constructor(environment: Environment) {
    this.#environment = environment;
  }

  get sessions(): ManagedSession[] {
    return [...this.#sessions.values()];
  }

  get(key: string): ManagedSession | undefined {
    return this.#sessions.get(key);
  }

  async prepare(chatId: string | undefined, toolNames: readonly string[], incoming: Incoming): Promise<Prepared> {
    const entries = incoming.blocks.map(({ entry }) => entry);
    const isSummary = hostSummaryKind(incoming.blocks) !== undefined;
    if (chatId === undefined || isSummary) {
      const newestFirst = this.sessions.sort((a, b) => (b.thread?.updatedAt ?? 0) - (a.thread?.updatedAt ?? 0));
      const retold = isSummary ? newestFirst.find(({ thread }) => retells(entries, thread?.entries ?? [])) : undefined;
      return prepareSideRequest(incoming, retold, this.#environment);
    }
    const scope = this.#scopeOf(chatId, entries, toolNames);
    // The chat's own thread goes on only when all its sub-agents have ended.
    for (const { address } of scope ? [] : this.#threadsOf(chatId)) {
      if (address.scope) this.#sessions.delete(keyOf(address));
    }
    return this.#open({ chatId, scope }).prepare(incoming);
  }

  async loadRecent(): Promise<void> {
    const parent = sessionsDir(this.#environment.workspaceStorage);
    const prefix = `${vscodeChat.id}.`;
    const chats = (existsSync(parent) ? await readdir(parent) : [])
      .filter((name) => name.startsWith(prefix))
      .map((name) => name.slice(prefix.length))
      .map((chatId) => ({ chatId, at: this.#storedAt(chatId) ?? 0 }))
      .sort((a, b) => b.at - a.at);
    for (const { chatId } of chats.slice(0, CHATS_READ_AT_START)) await this.load(chatId);
  }

  /** Reads what is stored for a chat, if anything is and it has changed. */
  async load(chatId: string): Promise<void> {
    const address = { chatId, scope: '' };
    try {
      if (this.#sessions.has(keyOf(address)) || this.#storedAt(chatId)) await this.#open(address).ledger.refresh();
    } catch (error) {
      this.#environment.log('warn', `${keyOf(address)}: cannot read what is stored: ${causeOf(error)}`);
    }
  }

  /** For a chat whose file was seen before. */
  async dropIfDeleted(chatId: string): Promise<void> {
    const { chatFolders, workspaceStorage } = this.#environment;
    if (chatFiles(chatFolders, chatId).some((file) => existsSync(file))) return;
    for (const { address } of this.#threadsOf(chatId)) this.#sessions.delete(keyOf(address));
    this.#environment.changed();
    await rm(chatDir(workspaceStorage, chatId), { recursive: true, force: true });
  }

  #storedAt(chatId: string): number | undefined {
    const dir = threadDir(this.#environment.workspaceStorage, { chatId, scope: '' });
    return statSync(path.join(dir, JOURNAL_FILE), { throwIfNoEntry: false })?.mtimeMs;
  }

  #open(address: Address): ManagedSession {
    const session = this.#sessions.get(keyOf(address)) ?? new ManagedSession(address, this.#environment);
    this.#sessions.set(keyOf(address), session);
    return session;
  }

  #threadsOf(chatId: string): ManagedSession[] {
    return this.sessions.filter(({ address }) => address.chatId === chatId);
  }

  /** A sub-agent's requests carry its chat's id. They open with the prompt of a call that still waits for its result. */
  #scopeOf(chatId: string, entries: readonly Entry[], toolNames: readonly string[]): string {
    const words = openingWords(entries);
    for (const { thread } of this.#threadsOf(chatId)) {
      const delegation = waitingCalls(thread?.entries ?? []).find((call) => {
        const prompt = text(fields(parseJson(call.text)).prompt)?.trim();
        // An agent may pass the user's words on as they are. Then only its tools tell it from its sub-agent.
        const isCaller = words === openingWords(thread?.entries ?? []) && toolNames.includes(call.tool);
        return prompt && words?.endsWith(prompt) && !isCaller;
      });
      if (delegation) return hash('sha256', delegation.id + words).slice(0, SCOPE_LENGTH);
    }
    return '';
  }
}

function openingWords(entries: readonly Entry[]): string | undefined {
  return entries.find(({ kind }) => kind === 'user')?.text.trim();
}

function waitingCalls(entries: readonly Entry[]): CallEntry[] {
  return entries
    .slice(entries.findLastIndex(({ kind }) => kind !== 'call') + 1)
    .filter((entry) => entry.kind === 'call');
}
