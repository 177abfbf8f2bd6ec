import path from 'node:path';
import * as v from 'valibot';
import { sessionDir } from './session-dir';
import { readStored, type StoredFormat, writeStored } from './stored-file';

const FORMAT: StoredFormat<readonly string[]> = { version: 1, schema: v.array(v.string()) };

/** Pins live in global storage, because a hook knows its session but not the editor's workspace. */
function pinsFile(globalStorage: string, key: string): string {
  return path.join(sessionDir(globalStorage, key), 'pins.json');
}

export async function loadPins(globalStorage: string, key: string): Promise<readonly string[]> {
  return (await readStored(pinsFile(globalStorage, key), FORMAT)) ?? [];
}

export function savePins(globalStorage: string, key: string, pins: readonly string[]): Promise<void> {
  return writeStored(pinsFile(globalStorage, key), FORMAT, pins);
}
