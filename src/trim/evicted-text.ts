import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Place } from '../agents/agent';
import { parseArguments } from '../engine/layers/target';
import type { CallEntry } from '../engine/thread';
import { modifiedTime } from '../logs/discover';
import { readLines } from '../logs/lines';
import { sweep } from '../store/sweep';
import type { Part } from './trimmer';
import { TRIMMERS } from './trimmers';

const FOLDER = 'manometer';
/** Every stub pays for its path. */
const NAME_CHARACTERS = 8;

/** Holds what one trim took out. It lies beside the copy's own files, which the agent may delete with the copy. */
export function evictedDir(home: string, copyId: string): string {
  return path.join(home, FOLDER, copyId.slice(0, NAME_CHARACTERS));
}

export function evictedFile(dir: string, name: number | 'thinking'): string {
  return path.join(dir, `${name}.txt`);
}

/** An image or a document gets a file of its own, which the text names in its place. */
export function storeEvicted(file: string, parts: readonly Part[]): void {
  const lines = parts.map((part, index) => {
    if (typeof part === 'string') return part;
    const [, extension = 'bin'] = /^\w+\/(\w{1,8})$/.exec(part.mediaType) ?? [];
    const attached = file.replace(/\.txt$/, `-${index + 1}.${extension}`);
    writeFileSync(attached, Buffer.from(part.base64, 'base64'), { mode: 0o600 });
    return `[${part.mediaType}: ${attached}]`;
  });
  writeFileSync(file, lines.join('\n'), { mode: 0o600 });
}

/** As JSON, a whole file would be one line of escapes, and agents read and search by the line. */
export function argumentsText({ text }: CallEntry): string {
  const named = parseArguments(text);
  if (!named) return text;
  return Object.entries(named)
    .map(([name, value]) => `--- ${name} ---\n${typeof value === 'string' ? value : JSON.stringify(value, null, 2)}`)
    .join('\n');
}

/** The folders of evicted text that lie with the agents' logs. */
export function evictedTextDirs(place: Place): string[] {
  return Object.values(TRIMMERS)
    .flatMap((trimmer) => trimmer.homes(place))
    .map((home) => path.join(home, FOLDER))
    .filter((dir) => existsSync(dir));
}

/** Deletes evicted text once its copy is gone, unless a trim, a fork or an archive of that copy still points to it. */
export async function sweepEvictedText(place: Place, now = Date.now()): Promise<void> {
  for (const trimmer of Object.values(TRIMMERS)) {
    for (const home of trimmer.homes(place)) {
      await sweep(path.join(home, FOLDER), now, (dir) => logsPointingTo(dir, trimmer.logFolders(home)));
    }
  }
}

function logsPointingTo(dir: string, folders: readonly string[]): string[] {
  const name = path.basename(dir);
  // A log that was last written before the text was cannot point to it.
  const since = modifiedTime(evictedFile(dir, 1));
  return folders
    .filter((folder) => existsSync(folder))
    .flatMap((folder) =>
      readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((log) => path.join(folder, log)),
    )
    .filter((log) => /\.jsonl(\.zst)?$/.test(log) && modifiedTime(log) >= since && mayMention(log, name));
}

function mayMention(log: string, name: string): boolean {
  // Codex can compress a rollout, and then only its name shows that it is the copy.
  if (path.basename(log).includes(name)) return true;
  for (const { bytes } of readLines(log)) if (bytes?.includes(name)) return true;
  return false;
}
