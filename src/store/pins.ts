import path from 'node:path';
import * as v from 'valibot';
import type { Session } from '../engine/session';
import { sessionDir } from './session-dir';
import { readStored, type StoredFormat, writeStored } from './stored-file';
import { tieToLogs } from './sweep';

const FORMAT: StoredFormat<readonly string[]> = { version: 1, schema: v.array(v.string()) };

/** Pins live in global storage, because a hook knows its session but not the editor's workspace. */
function pinsFile(globalStorage: string, key: string): string {
  return path.join(sessionDir(globalStorage, key), 'pins.json');
}

export async function loadPins(globalStorage: string, key: string): Promise<readonly string[]> {
  return (await readStored(pinsFile(globalStorage, key), FORMAT)) ?? [];
}

/** Two quick clicks must not both start from the same pins. */
let lastUpdate: Promise<unknown> = Promise.resolve();

/** Changes the pins as they are on disk by then, and has them deleted with the session's log. */
export function updatePins(
  globalStorage: string,
  { key, file }: Pick<Session, 'key' | 'file'>,
  change: (pins: readonly string[]) => readonly string[],
): Promise<void> {
  const update = lastUpdate.then(async () => {
    const pins = change(await loadPins(globalStorage, key)).filter((pin) => pin.trim() !== '');
    if (file !== undefined) await tieToLogs(sessionDir(globalStorage, key), [file]);
    await writeStored(pinsFile(globalStorage, key), FORMAT, [...new Set(pins)]);
  });
  lastUpdate = update.catch(() => {});
  return update;
}

/** Gives a copy of a session the pins of its source. */
export async function inheritPins(
  globalStorage: string,
  sourceKey: string,
  copy: Pick<Session, 'key' | 'file'>,
): Promise<void> {
  const pins = await loadPins(globalStorage, sourceKey);
  if (pins.length > 0) await updatePins(globalStorage, copy, () => pins);
}
