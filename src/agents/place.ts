import { homedir } from 'node:os';
import path from 'node:path';
import type { Place } from './agent';

export function currentPlace(folders: readonly string[], editor?: Place['editor']): Place {
  return { home: homedir(), env: { ...process.env }, platform: process.platform, folders, editor };
}

/** Windows and macOS ignore case, and macOS may spell an accent in two ways. */
export function isInWorkspace(cwd: string, { folders, platform }: Pick<Place, 'folders' | 'platform'>): boolean {
  const paths = platform === 'win32' ? path.win32 : path.posix;
  const spell = (name: string): string =>
    platform === 'linux'
      ? name
      : name
          .normalize()
          .toLowerCase()
          .replace(/^\\\\\?\\/, '');
  return folders.some((folder) => {
    const below = paths.relative(spell(folder), spell(cwd));
    return paths.isAbsolute(cwd) && below.split(paths.sep)[0] !== '..' && !paths.isAbsolute(below);
  });
}
