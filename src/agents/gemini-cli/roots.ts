import { createHash } from 'node:crypto';
import path from 'node:path';
import type { LogRoot, Place } from '../agent';
import { isCurrentLog } from '../current-log';
import { readIfPresent } from '../settings-file';

const CHATS = 'chats';
const PATH_HASH = /^[0-9a-f]{64}$/;

export function geminiHome({ env, home }: Place): string {
  return path.join(env.GEMINI_CLI_HOME || home, '.gemini');
}

export function geminiRoots(place: Place): LogRoot[] {
  const dir = path.join(geminiHome(place), 'tmp');
  // Older versions name a project's folder by the hash of its path, and record the path nowhere.
  // VS Code spells a drive letter in lower case, and a terminal mostly in upper.
  const hashes = place.folders
    .flatMap((folder) => [folder, folder.replace(/^[a-z]:/, (drive) => drive.toUpperCase())])
    .map((folder) => createHash('sha256').update(folder).digest('hex'));
  const projects = (includes: (name: string) => boolean, owned: boolean): LogRoot => ({
    dir,
    owned,
    enters: ([project = '', child = CHATS, ...below]) => includes(project) && child === CHATS && below.length < 2,
    isLog: (names) => names.length > 2 && isCurrentLog(path.join(dir, ...names)),
  });
  return [projects((name) => !PATH_HASH.test(name), false), projects((name) => hashes.includes(name), true)];
}

/** A log lies in `chats`, or in a folder below it if it is a sub-agent's. */
export function projectRootOf(file: string): string | undefined {
  const folder = path.dirname(file);
  const project = path.join(folder, path.basename(folder) === CHATS ? '..' : '../..');
  return readIfPresent(path.join(project, '.project_root')).trim() || undefined;
}
