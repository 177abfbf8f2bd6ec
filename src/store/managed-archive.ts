import path from 'node:path';
import * as v from 'valibot';
import type { Entry } from '../engine/thread';
import type { Data } from '../managed/parts';
import { EntrySchema } from './managed-journal';
import { readStored, type StoredFormat, writeStored } from './stored-file';

/** What one event took out of the request, and the summary that it put there. */
export interface StoredArchive {
  readonly entries: readonly Entry[];
  /** By the id of each result among `entries`, the call that it answers. */
  readonly calls: Readonly<Record<string, Entry>>;
  readonly summary?: string;
}

const ARCHIVE: StoredFormat<StoredArchive> = {
  version: 1,
  schema: v.object({
    entries: v.array(EntrySchema),
    calls: v.record(v.string(), EntrySchema),
    summary: v.optional(v.string()),
  }),
};
const ATTACHMENTS: StoredFormat<{ mimeType: string; base64: string }[]> = {
  version: 1,
  schema: v.array(v.object({ mimeType: v.string(), base64: v.string() })),
};

const fileIn = (dir: string, folder: string, id: string): string =>
  path.join(dir, folder, `${encodeURIComponent(id)}.json`);

export function saveArchive(dir: string, eventId: string, archive: StoredArchive): Promise<void> {
  return writeStored(fileIn(dir, 'archive', eventId), ARCHIVE, archive);
}

export function loadArchive(dir: string, eventId: string): Promise<StoredArchive | undefined> {
  return readStored(fileIn(dir, 'archive', eventId), ARCHIVE);
}

export function saveAttachments(dir: string, entryId: string, attachments: readonly Data[]): Promise<void> {
  const encoded = attachments.map(({ mimeType, data }) => ({ mimeType, base64: Buffer.from(data).toString('base64') }));
  return writeStored(fileIn(dir, 'attachments', entryId), ATTACHMENTS, encoded);
}

export async function loadAttachments(dir: string, entryId: string): Promise<Data[]> {
  const encoded = (await readStored(fileIn(dir, 'attachments', entryId), ATTACHMENTS)) ?? [];
  return encoded.map(({ mimeType, base64 }) => ({ mimeType, data: Buffer.from(base64, 'base64') }));
}
