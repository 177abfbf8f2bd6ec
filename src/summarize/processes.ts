import { execFile } from 'node:child_process';
import { readdir } from 'node:fs/promises';
import { promisify } from 'node:util';
import { errorCode } from '../errors';

export interface RunningProcess {
  readonly pid: number;
  readonly parent: number;
  readonly command: string;
}

const LIST_ON_WINDOWS =
  'Get-CimInstance Win32_Process | % { ($_.ProcessId, $_.ParentProcessId, $_.CommandLine) -join [char]32 }';
const LIST_TIMEOUT_MS = 5000;

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

/** The process ids in the names of a folder's files, as the first group of `pattern` gives them. */
export async function pidsNamedIn(dir: string, pattern: RegExp): Promise<number[]> {
  try {
    return (await readdir(dir)).map((name) => Number(pattern.exec(name)?.[1])).filter((pid) => pid > 0);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return [];
    throw error;
  }
}

/** Empty where the system will not say. It only serves to find the right terminal. */
export async function listProcesses(): Promise<RunningProcess[]> {
  const [program, args] =
    process.platform === 'win32'
      ? ['powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', LIST_ON_WINDOWS]]
      : ['/bin/ps', ['-A', '-ww', '-o', 'pid=', '-o', 'ppid=', '-o', 'args=']];
  const options = { timeout: LIST_TIMEOUT_MS, maxBuffer: 2 ** 26, windowsHide: true };
  const { stdout } = await promisify(execFile)(program, args, options).catch(() => ({ stdout: '' }));
  return [...stdout.matchAll(/^ *(\d+) +(\d+) (.*)$/gm)].map(([, pid, parent, command = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    command,
  }));
}

/** A process and all that it started. */
export function familyOf(root: number | undefined, processes: readonly RunningProcess[]): RunningProcess[] {
  const family = new Set(processes.filter(({ pid }) => pid === root));
  for (const member of family) {
    for (const candidate of processes) if (candidate.parent === member.pid) family.add(candidate);
  }
  return [...family];
}

/**
 * The index of the family that runs a session: the one with its process, else the one that was started with its id,
 * else the only one that runs its agent. -1 where none does, or where it could be any of several.
 */
export function findRunner(
  families: readonly (readonly RunningProcess[])[],
  wanted: { readonly pid?: number; readonly id: string; readonly process: RegExp },
): number {
  if (wanted.pid !== undefined) return families.findIndex((family) => family.some(({ pid }) => pid === wanted.pid));
  const agents = families.map((family) => family.filter(({ command }) => wanted.process.test(command)));
  const named = agents.findIndex((found) => found.some(({ command }) => command.includes(wanted.id)));
  if (named >= 0) return named;
  return agents.filter((found) => found.length > 0).length === 1 ? agents.findIndex((found) => found.length > 0) : -1;
}

/** Matches an executable or a script of this name, alone or as the first argument of its interpreter. */
export function commandNamed(name: string): RegExp {
  return new RegExp(`(^|[\\\\/])${name}(\\.\\w+)?"?( |$)`);
}
