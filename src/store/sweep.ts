import { existsSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import path from 'node:path';
import * as v from 'valibot';
import { readStored, type StoredFormat, writeStored } from './stored-file';

const FILE = 'owner.json';
const FORMAT: StoredFormat<{ logs: string[]; tiedAt: number }> = {
  version: 1,
  schema: v.object({ logs: v.array(v.string()), tiedAt: v.number() }),
};
/** A new session's log can be written well after its first request. */
export const GRACE_MS = 10 * 60_000;

/** Marks a folder to be deleted once none of these files exists, nor any that it was tied to before. */
export async function tieToLogs(dir: string, logs: readonly string[]): Promise<void> {
  const file = path.join(dir, FILE);
  const earlier = (await readStored(file, FORMAT))?.logs ?? [];
  await writeStored(file, FORMAT, { logs: [...new Set([...earlier, ...logs])], tiedAt: Date.now() });
}

/**
 * Deletes the folders under `parent` whose session is gone. A folder that was never tied stays.
 * `findHeirs` names other logs that still need a folder whose own are gone. One folder that fails spares no other.
 */
export async function sweep(parent: string, now = Date.now(), findHeirs?: (dir: string) => string[]): Promise<void> {
  if (!existsSync(parent)) return;
  const failures: unknown[] = [];
  for (const entry of await readdir(parent, { withFileTypes: true })) {
    if (!entry.isDirectory()) continue;
    await sweepDir(path.join(parent, entry.name), now, findHeirs).catch((error: unknown) => failures.push(error));
  }
  if (failures.length > 0) throw failures[0];
}

async function sweepDir(dir: string, now: number, findHeirs?: (dir: string) => string[]): Promise<void> {
  const owner = await readStored(path.join(dir, FILE), FORMAT);
  if (!owner || now - owner.tiedAt < GRACE_MS || owner.logs.some((log) => existsSync(log))) return;
  const heirs = findHeirs?.(dir);
  // Where the folder that held a session is missing too, its disk may only be unmounted.
  const isGone = heirs !== undefined || owner.logs.some((log) => existsSync(folderAround(log, dir)));
  if (heirs?.length) await tieToLogs(dir, heirs);
  else if (isGone) await rm(dir, { recursive: true, force: true });
}

/** Some agents give each session a folder of its own, which is named by its id as the stored folder is. */
function folderAround(log: string, storedDir: string): string {
  const folder = path.dirname(log);
  return storedDir.endsWith(`.${path.basename(folder)}`) ? path.dirname(folder) : folder;
}
