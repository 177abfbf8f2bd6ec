import { mkdirSync } from 'node:fs';
import { mkdir, readFile, rename } from 'node:fs/promises';
import path from 'node:path';
import * as v from 'valibot';
import writeFileAtomic from 'write-file-atomic';
import { fields, parseJson } from '../agents/narrow';
import { errorCode } from '../errors';

export interface StoredFormat<T> {
  readonly version: number;
  readonly schema: v.GenericSchema<unknown, T>;
}

const PRIVATE_DIR = { recursive: true, mode: 0o700 };
const PRIVATE_FILE = { mode: 0o600 };

export async function makePrivateDir(dir: string): Promise<void> {
  await mkdir(dir, PRIVATE_DIR);
}

/** Replaces a file whole or not at all, readable by its owner alone. */
export async function writePrivate(file: string, content: string | Buffer): Promise<void> {
  await makePrivateDir(path.dirname(file));
  await writeFileAtomic(file, content, PRIVATE_FILE);
}

export function writeStored<T>(file: string, format: StoredFormat<T>, data: T): Promise<void> {
  return writePrivate(file, serialize(format, data));
}

/** For a small file that a power cut may take. It does not wait for the disk. */
export function writeStoredQuickly<T>(file: string, format: StoredFormat<T>, data: T): void {
  mkdirSync(path.dirname(file), PRIVATE_DIR);
  writeFileAtomic.sync(file, serialize(format, data), { ...PRIVATE_FILE, fsync: false });
}

function serialize<T>({ version }: StoredFormat<T>, data: T): string {
  return JSON.stringify({ version, data });
}

/**
 * Undefined for a missing file, and for a damaged one, which is set aside under a name that `onDamage` hears.
 * Throws for a file from a later Manometer, which must be neither read nor replaced.
 */
export async function readStored<T>(
  file: string,
  { version, schema }: StoredFormat<T>,
  onDamage?: (setAsideAs: string) => void,
): Promise<T | undefined> {
  let stored: ReturnType<typeof fields>;
  try {
    stored = fields(parseJson(await readFile(file, 'utf8')));
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
  if (typeof stored.version === 'number' && stored.version > version) {
    throw new Error(`${path.basename(file)} was written by a later version of Manometer`);
  }
  const result = v.safeParse(schema, stored.data);
  if (stored.version === version && result.success) return result.output;

  const setAsideAs = `${file}.damaged-${Date.now()}`;
  await rename(file, setAsideAs);
  onDamage?.(setAsideAs);
  return undefined;
}
