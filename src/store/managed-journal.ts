import { appendFileSync } from 'node:fs';
import { readFile, rename } from 'node:fs/promises';
import path from 'node:path';
import * as v from 'valibot';
import { fields, parseJson } from '../agents/narrow';
import type { Call, Entry } from '../engine/thread';
import { errorCode } from '../errors';
import { ManagedModelSchema } from '../managed/models';
import { writePrivate } from './stored-file';

const VERSION = 1;
const whole = v.pipe(v.number(), v.integer(), v.minValue(0));

const content = {
  id: v.string(),
  text: v.string(),
  images: v.optional(v.array(v.object({ width: v.number(), height: v.number() }))),
  hiddenTokens: v.optional(v.number()),
};

export const EntrySchema: v.GenericSchema<unknown, Entry> = v.variant('kind', [
  v.object({ kind: v.picklist(['system', 'user', 'injected', 'summary', 'assistant', 'thinking']), ...content }),
  v.object({ kind: v.literal('call'), ...content, callId: v.string(), tool: v.string() }),
  v.object({ kind: v.literal('result'), ...content, callId: v.string(), failed: v.optional(v.boolean()) }),
]);

const FactsSchema = v.object({
  model: ManagedModelSchema,
  toolTokens: whole,
  /** Counts the calls that reported nothing, too. */
  callCount: whole,
  lastUserAt: v.number(),
  updatedAt: v.number(),
});

/** Cuts the thread to `keep` entries, then adds some. A string is the id of one that was just cut. */
const LineSchema = v.object({
  version: v.literal(VERSION),
  keep: whole,
  add: v.array(v.union([v.string(), EntrySchema])),
  calls: v.array(v.object({ index: whole, promptTokens: whole, at: v.optional(v.number()) })),
  facts: FactsSchema,
});

type Line = v.InferOutput<typeof LineSchema>;

/** A managed thread as the host last sent it, with the answer that followed. */
export interface StoredThread extends Readonly<v.InferOutput<typeof FactsSchema>> {
  readonly entries: readonly Entry[];
  readonly calls: readonly Call[];
}

export interface Journal {
  readonly thread: StoredThread;
  /** False when a write was cut short, so the next one must replace the file. */
  readonly isWhole: boolean;
}

/** Like `readStored`, for a file with one line for each change. */
export async function readJournal(file: string, onDamage: (setAsideAs: string) => void): Promise<Journal | undefined> {
  let lines: string[];
  try {
    lines = (await readFile(file, 'utf8')).split('\n');
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
  const isWhole = lines.pop() === '';
  const rows = lines.map(parseJson);
  if (Number(fields(rows[0]).version) > VERSION) {
    throw new Error(`${path.basename(file)} was written by a later version of Manometer`);
  }
  const parsed = v.safeParse(v.array(LineSchema), rows);
  const thread = parsed.success ? replay(parsed.output) : undefined;
  if (thread) return { thread, isWhole };

  const setAsideAs = `${file}.damaged-${Date.now()}`;
  await rename(file, setAsideAs);
  onDamage(setAsideAs);
  return undefined;
}

function replay(lines: readonly Line[]): StoredThread | undefined {
  const entries: Entry[] = [];
  for (const { keep, add } of lines) {
    if (keep > entries.length) return undefined;
    const cut = new Map(entries.splice(keep).map((entry) => [entry.id, entry]));
    for (const item of add) {
      const entry = typeof item === 'string' ? cut.get(item) : item;
      if (!entry) return undefined;
      entries.push(entry);
    }
  }
  const facts = lines.at(-1)?.facts;
  return facts && { ...facts, entries, calls: lines.flatMap((line) => line.calls) };
}

/** Appends what differs from `journal`. Where most of that is gone from the thread, it starts the file anew. */
export async function writeJournal(file: string, journal: Journal | undefined, thread: StoredThread): Promise<void> {
  const { entries, calls, ...facts } = thread;
  const line = (keep: number, add: readonly (Entry | string)[], newCalls: readonly Call[]): string =>
    `${JSON.stringify({ version: VERSION, keep, add, calls: newCalls, facts })}\n`;
  if (!journal?.isWhole) return writePrivate(file, line(0, entries, calls));

  const before = journal.thread;
  let keep = 0;
  while (keep < entries.length && entries[keep] === before.entries[keep]) keep++;
  const cut = new Set(before.entries.slice(keep));
  const add = entries.slice(keep).map((entry) => (cut.delete(entry) ? entry.id : entry));
  if (cut.size > before.entries.length / 2) return writePrivate(file, line(0, entries, calls));
  appendFileSync(file, line(keep, add, calls.slice(before.calls.length)), { mode: 0o600 });
}
