import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import * as vscode from 'vscode';
import type { Session } from '../engine/session';
import { checkedId, findExecutable, PROGRAMS, type Program } from '../summarize/programs';

export type Resumable = Pick<Session, 'agent' | 'id' | 'cwd'>;

interface AgentExtension {
  readonly id: string;
  open(session: string): Thenable<unknown>;
}

/** No maker documents these commands, so a terminal takes over when one fails. */
const EXTENSIONS: Readonly<Record<string, AgentExtension>> = {
  'claude-code': {
    id: 'anthropic.claude-code',
    // `claude-vscode.editor.open` would also overwrite the user's preferred location.
    open: (session) => vscode.commands.executeCommand('claude-vscode.primaryEditor.open', session),
  },
  codex: {
    id: 'openai.chatgpt',
    open: (session) =>
      vscode.commands.executeCommand(
        'vscode.openWith',
        vscode.Uri.from({ scheme: 'openai-codex', authority: 'route', path: `/local/${session}` }),
        'chatgpt.conversationEditor',
        { preview: false },
      ),
  },
  // Cline can only show the task that it has open.
  cline: { id: 'saoudrizwan.claude-dev', open: () => vscode.commands.executeCommand('cline.focusChatInput') },
};

/** Opens a session in the agent's editor tab where its extension is installed, else in a terminal that resumes it. */
export async function openInAgent(session: Resumable): Promise<void> {
  if (await openInExtension(session)) return;
  const program = PROGRAMS[session.agent];
  if (!program) throw new Error('This agent cannot be started from here.');
  // The agent is the terminal's own process, so no shell reads these words.
  const terminal = vscode.window.createTerminal({
    name: program.name,
    shellPath: await executableOf(program),
    shellArgs: program.resumeArguments(checkedId(session.id)),
    cwd: workingFolder(session),
    isTransient: true,
  });
  terminal.show();
}

/** False where the agent's extension is missing, or would not open the session. */
export async function openInExtension({ agent, id }: Resumable): Promise<boolean> {
  const known = EXTENSIONS[agent];
  const extension = known && vscode.extensions.getExtension(known.id);
  if (!known || !extension) return false;
  const session = checkedId(id);
  try {
    await extension.activate();
    await known.open(session);
    return true;
  } catch {
    return false;
  }
}

export function executableOf(program: Program): Promise<string> {
  return findExecutable(program, String(vscode.workspace.getConfiguration().get(program.setting)));
}

/** The session's own folder may be gone. */
export function workingFolder({ cwd }: Resumable): string {
  return cwd !== undefined && existsSync(cwd) ? cwd : homedir();
}
