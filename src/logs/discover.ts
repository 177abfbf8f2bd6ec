import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import type { Agent, LogRoot, Place } from '../agents/agent';
import { isInWorkspace } from '../agents/place';

export interface FoundLog {
  readonly file: string;
  readonly modifiedAt: number;
  readonly agent: Agent;
  readonly root: LogRoot;
}

export interface Listing {
  readonly logs: FoundLog[];
  /** Each folder that was entered, with the time of the newest log in or below it. Its own time where it has none. */
  readonly dirs: Map<string, number>;
}

export function listLogs(agent: Agent, root: LogRoot, below: readonly string[] = []): Listing {
  const listing: Listing = { logs: [], dirs: new Map() };
  const visit = (dir: string, names: readonly string[]): number => {
    let newest = 0;
    for (const entry of entriesOf(dir)) {
      const file = dir + path.sep + entry.name;
      const relative = [...names, entry.name];
      if (!entry.isDirectory() && root.isLog(relative)) {
        const modifiedAt = modifiedTime(file);
        listing.logs.push({ file, modifiedAt, agent, root });
        newest = Math.max(newest, modifiedAt);
      } else if (!entry.isFile() && root.enters(relative)) {
        newest = Math.max(newest, visit(file, relative));
      }
    }
    newest ||= modifiedTime(dir);
    listing.dirs.set(dir, newest);
    return newest;
  };
  visit(path.join(root.dir, ...below), below);
  return listing;
}

/** Undefined while the log does not say where it runs, or cannot be read. */
export function belongsHere({ file, agent, root }: FoundLog, place: Place): boolean | undefined {
  if (root.owned) return true;
  try {
    const cwd = agent.cwdOf?.(file);
    return cwd === undefined ? undefined : isInWorkspace(cwd, place);
  } catch {
    return undefined;
  }
}

/** A folder that was opened through a link has two paths. Agents in a terminal record the real one, and others not. */
export function withRealFolders(place: Place): Place {
  const real = place.folders.filter((folder) => existsSync(folder)).map((folder) => realpathSync(folder));
  return { ...place, folders: [...new Set([...place.folders, ...real])] };
}

export function newestFirst(a: FoundLog, b: FoundLog): number {
  return b.modifiedAt - a.modifiedAt;
}

/** A folder that is missing or closed to us holds no logs. */
function entriesOf(dir: string): Dirent[] {
  try {
    return readdirSync(dir, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Zero for what is gone or closed to us. */
export function modifiedTime(file: string): number {
  try {
    return statSync(file).mtimeMs;
  } catch {
    return 0;
  }
}
