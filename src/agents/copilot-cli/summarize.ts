import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { AgentProcess } from '../../summarize/agent-process';
import { commandNamed, isAlive, pidsNamedIn } from '../../summarize/processes';
import type { Holder, LoggedSession, Summarizer, SummaryJob, SummaryRun } from '../../summarize/summarizer';
import { holderAmong, withFocus } from '../../summarize/summarizer';

const COMMAND = '/compact';

/** An open Copilot CLI ignores a compaction from outside. VS Code's Copilot harness stores its chats here too. */
async function holderOf({ file }: LoggedSession): Promise<Holder | undefined> {
  const dir = path.dirname(file);
  const about = await readFile(path.join(dir, 'workspace.yaml'), 'utf8').catch(() => '');
  if (/^client_name: ["']?vscode/m.test(about)) return { isEditorChat: true };
  return holderAmong((await pidsNamedIn(dir, /^inuse\.(\d+)\.lock$/)).filter(isAlive));
}

/** Speaks the Agent Client Protocol, because `-p` would put the focus on the command line. */
async function compact({ id: sessionId, focus, launch }: SummaryJob): Promise<SummaryRun> {
  const agent = new AgentProcess(launch, ['--acp']);
  try {
    await agent.request('initialize', { protocolVersion: 1, clientCapabilities: {} });
    await agent.request('session/load', { sessionId, cwd: launch.cwd, mcpServers: [] });
    await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: withFocus(COMMAND, focus) }] });
    return { id: sessionId };
  } finally {
    await agent.end();
  }
}

export const copilotCliSummarizer: Summarizer = {
  command: COMMAND,
  commandTakesFocus: true,
  process: commandNamed('copilot'),
  headless: { canFork: false, holderOf, compact },
};
