import which from 'which';

/** An agent that has a command line. */
export interface Program {
  readonly name: string;
  /** The setting that names its executable. */
  readonly setting: string;
  /** Opens a session in the agent's terminal interface. */
  resumeArguments(id: string): string[];
}

export const PROGRAMS: Readonly<Record<string, Program>> = {
  'claude-code': {
    name: 'Claude Code',
    setting: 'manometer.executables.claudeCode',
    resumeArguments: (id) => ['--resume', id],
  },
  codex: { name: 'Codex', setting: 'manometer.executables.codex', resumeArguments: (id) => ['resume', id] },
  'copilot-cli': {
    name: 'Copilot CLI',
    setting: 'manometer.executables.copilotCli',
    resumeArguments: (id) => [`--resume=${id}`],
  },
};

/** An id comes from a log. One that passes is neither an option, nor a path, nor special to a Windows `.cmd` shim. */
export function checkedId(id: string): string {
  if (!/^[A-Za-z0-9][\w-]{0,99}$/.test(id)) throw new Error('This session has an id that no agent can resume.');
  return id;
}

/** The full path of the executable that the setting names. */
export async function findExecutable({ name, setting }: Program, configured: string, path?: string): Promise<string> {
  const found = await which(configured, { nothrow: true, path });
  if (!found) throw new Error(`${name} was not found at "${configured}". Set ${setting} to its full path.`);
  return found;
}
