import { readFile, readlink } from 'node:fs/promises';
import path from 'node:path';
import { AgentProcess } from '../../summarize/agent-process';
import { commandNamed, isAlive, pidsNamedIn } from '../../summarize/processes';
import type { Holder, LoggedSession, Summarizer, SummaryJob, SummaryRun } from '../../summarize/summarizer';
import { holderAmong, withFocus } from '../../summarize/summarizer';
import { fields, list, parseJson, text } from '../narrow';

const COMMAND = '/compact';
const JSON_LINES = ['-p', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];

/** Each running Claude Code has `<config>/sessions/<pid>.json`. It takes no lock, and ignores a compaction from outside. */
async function holderOf({ id, file }: LoggedSession): Promise<Holder | undefined> {
  const dir = path.join(file, '../../../sessions');
  const pids: (number | undefined)[] = [];
  for (const pid of await pidsNamedIn(dir, /^(\d+)\.json$/)) {
    // The file goes when its process ends, which may be now.
    const running = fields(parseJson(await readFile(path.join(dir, `${pid}.json`), 'utf8').catch(() => '')));
    if (running.sessionId !== id) continue;
    if (await isElsewhere(text(running.pidDomain))) pids.push(undefined);
    else if (isAlive(pid)) pids.push(pid);
  }
  return holderAmong(pids);
}

/** A container can share the folder. Its process ids mean nothing here, so its sessions count as open. */
async function isElsewhere(pidDomain: string | undefined): Promise<boolean> {
  return (
    pidDomain?.startsWith('linux:') === true &&
    !pidDomain.endsWith(await readlink('/proc/self/ns/pid').catch(() => '?'))
  );
}

async function compact({ id, focus, fork, launch }: SummaryJob): Promise<SummaryRun> {
  const agent = new AgentProcess(launch, [...JSON_LINES, '--resume', id, ...(fork ? ['--fork-session'] : [])]);
  try {
    agent.send({ type: 'user', message: { role: 'user', content: withFocus(COMMAND, focus) } });
    const { session_id, result, errors } = await agent.next(({ type }) => type === 'result');
    return { id: (fork && text(session_id)) || id, said: text(result) || text(list(errors)[0]) };
  } finally {
    await agent.end();
  }
}

export const claudeCodeSummarizer: Summarizer = {
  command: COMMAND,
  commandTakesFocus: true,
  longestPaste: 800,
  process: commandNamed('claude'),
  headless: { canFork: true, holderOf, compact },
};
