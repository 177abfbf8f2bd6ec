import { createHash } from 'node:crypto';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import * as v from 'valibot';
import type { Fields } from '../agents/narrow';
import { parseSettings, type Settings } from '../engine/settings';
import { readStored, type StoredFormat, writeStored } from '../store/stored-file';

const FORMAT: StoredFormat<Fields> = { version: 1, schema: v.record(v.string(), v.unknown()) };

export function hookDir(storage: string): string {
  return path.join(storage, 'hook');
}

/** One file for the user's settings, and one for each folder that overrides some, so windows do not undo each other. */
function settingsFile(storage: string, folder: string | undefined): string {
  // VS Code and the agents disagree on the case of a drive letter.
  const spelled = process.platform === 'linux' ? folder : folder?.toLowerCase();
  const name = spelled === undefined ? 'user' : createHash('sha256').update(spelled).digest('hex');
  return path.join(hookDir(storage), 'settings', `${name}.json`);
}

/** A hook runs outside the editor, so it reads a copy of the settings. `values` are by setting name. */
export async function saveHookSettings(storage: string, values: Fields, folder?: string): Promise<void> {
  const file = settingsFile(storage, folder);
  await (Object.keys(values).length > 0 ? writeStored(file, FORMAT, values) : rm(file, { force: true }));
}

export async function loadHookSettings(storage: string, cwd: string | undefined): Promise<Settings> {
  const folders: string[] = [];
  for (let dir = cwd; dir !== undefined && dir !== folders[0]; dir = path.dirname(dir)) folders.unshift(dir);
  const layers = await Promise.all(
    [undefined, ...folders].map((folder) => readStored(settingsFile(storage, folder), FORMAT)),
  );
  const values: Fields = Object.assign({}, ...layers);
  return parseSettings((name) => values[name]).settings;
}
