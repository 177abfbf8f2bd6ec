import type { Summarize } from '../engine/layers/contract';
import type { Entry } from '../engine/thread';
import type { StoredThread } from '../store/managed-journal';
import type { Block } from './blocks';
import { identify } from './identify';
import type { ManagedModel } from './models';
import type { Data } from './parts';
import type { Reply } from './reply';

/** A request as it comes from the host. */
export interface Incoming {
  readonly model: ManagedModel;
  readonly blocks: readonly Block[];
  readonly toolTokens: number;
  readonly summarize: Summarize;
  readonly signal: AbortSignal;
}

/** The host's history is the truth: after an edit, a retry or a restore, the thread is simply what it sends. */
export function nextThread(before: StoredThread | undefined, { model, blocks, toolTokens }: Incoming): StoredThread {
  const entries = identify(
    blocks.map(({ entry }) => entry),
    before?.entries ?? [],
  );
  const now = Date.now();
  const opensTurn = entries.findLast(({ kind }) => kind !== 'injected')?.kind === 'user';
  return {
    model,
    entries,
    toolTokens,
    calls: before?.calls ?? [],
    callCount: before?.callCount ?? 0,
    lastUserAt: before && !opensTurn ? before.lastUserAt : now,
    updatedAt: now,
  };
}

export function answeredThread(thread: StoredThread, reply: Reply): StoredThread {
  const { entries, calls, callCount: index } = thread;
  const { promptTokens } = reply;
  const at = Date.now();
  return {
    ...thread,
    entries: identify([...entries, ...reply.entries], entries),
    calls: promptTokens ? [...calls, { index, promptTokens, at }] : calls,
    callCount: index + 1,
    updatedAt: at,
  };
}

/** The images and documents that came with this request, by the id of their entry. */
export function newAttachments(
  before: StoredThread | undefined,
  { entries }: StoredThread,
  { blocks }: Incoming,
): [string, readonly Data[]][] {
  const found: [string, readonly Data[]][] = [];
  blocks.forEach(({ attachments }, i) => {
    const entry = entries[i];
    if (attachments && entry && !before?.entries.includes(entry)) found.push([entry.id, attachments]);
  });
  return found;
}

/** The host's own summary. Manometer's is in the ladder's state, never in the thread. */
export function summaryIn(thread: StoredThread | undefined): Entry | undefined {
  return thread?.entries.find(({ kind }) => kind === 'summary');
}
