import { type ForgottenItem, listForgotten } from '../engine/forgotten';
import { formatReference, parseReference, recall, transcript } from '../engine/layers/recall';
import { pairCalls } from '../engine/layers/rounds';
import type { Entry } from '../engine/thread';
import { loadArchive, loadAttachments, type StoredArchive } from '../store/managed-archive';
import type { Data } from './parts';

export interface Recalled {
  readonly text: string;
  /** Says what else there is to recall. */
  readonly note?: string;
  readonly attachments: readonly Data[];
}

export function archiveOf(taken: readonly Entry[], thread: readonly Entry[], summary?: string): StoredArchive {
  const isTaken = new Set(taken);
  const calls: Record<string, Entry> = {};
  for (const [resultIndex, callIndex] of pairCalls(thread)) {
    const [result, call] = [thread[resultIndex], thread[callIndex]];
    if (result && call && isTaken.has(result)) calls[result.id] = call;
  }
  return { entries: taken, calls, summary };
}

/** The last item is the whole text that the agent would recall. */
export async function forgottenIn(dir: string, eventId: string): Promise<ForgottenItem[]> {
  const archive = await loadArchive(dir, eventId);
  if (!archive) return [];
  const { entries, calls, summary = '' } = archive;
  const before = entries.flatMap((entry) => [calls[entry.id] ?? [], entry].flat());
  const stubs = entries.filter(({ kind }) => kind === 'result').map((entry) => ({ ...entry, text: '' }));
  return [
    ...listForgotten(before, [{ kind: 'summary', id: '', text: summary }, ...stubs]),
    { kind: 'evicted', label: 'Everything that left the request', text: transcript(entries) },
  ];
}

/** `dirOf` gives the folder of one of the calling chat's threads. What it throws is for the model to read. */
export async function recallFrom(dirOf: (scope: string) => string, ref: string, page: number): Promise<Recalled> {
  const reference = parseReference(ref.replace('manometer_recall', ''));
  if (!reference)
    throw new Error('This is not a reference. Pass what follows "manometer_recall" in a stub, such as 3.12.');
  const dir = dirOf(reference.scope);
  const archive = await loadArchive(dir, reference.eventId);
  if (!archive) throw new Error('Nothing is stored under this reference in this chat. Run the original tool again.');
  const { text, pages, entries } = recall(archive, reference.ordinal, page);
  const attached = entries.filter(({ images }) => images);
  // A stretch of history can hold more screenshots than a request has room for, so each is recalled by itself.
  const isOne = reference.ordinal !== undefined;
  const pointers = attached.map((entry) => formatReference({ ...reference, ordinal: entries.indexOf(entry) + 1 }));
  const notes = [
    pages > 1 && `page ${page} of ${pages}`,
    !isOne && attached.length > 0 && `images and documents: manometer_recall ${pointers.join(', ')}`,
  ].filter(Boolean);
  const shown = isOne && page === 1 ? attached[0] : undefined;
  return {
    text,
    note: notes.length > 0 ? `\n[${notes.join('; ')}]` : undefined,
    attachments: shown ? await loadAttachments(dir, shown.id) : [],
  };
}
