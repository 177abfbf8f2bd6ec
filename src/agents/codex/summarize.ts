import { existsSync } from 'node:fs';
import path from 'node:path';
import { causeOf } from '../../errors';
import { AgentProcess } from '../../summarize/agent-process';
import { commandNamed } from '../../summarize/processes';
import type { Holder, LoggedSession, Summarizer, SummaryJob, SummaryRun } from '../../summarize/summarizer';
import { SessionOpenError } from '../../summarize/summarizer';
import { fields, text } from '../narrow';

/** A log is `<home>/sessions/YYYY/MM/DD/rollout-….jsonl`. The lock names no process, and outlives a crash. */
async function holderOf({ id, file }: LoggedSession): Promise<Holder | undefined> {
  const lock = path.join(file, '../../../../../thread-writer-locks', `${id}.lock`);
  return existsSync(lock) ? { unconfirmed: true } : undefined;
}

/**
 * Codex's compaction has no focus, and OpenAI's servers ignore a changed summary prompt. A user message reaches every
 * provider's summary, and Codex keeps it afterwards.
 */
function focusItem(focus: string): unknown {
  const note = `This is not a task. It is guidance for the summary of this conversation:\n${focus}`;
  return { type: 'message', role: 'user', content: [{ type: 'input_text', text: note }] };
}

async function compact({ id, focus, fork, launch }: SummaryJob): Promise<SummaryRun> {
  const agent = new AgentProcess(launch, ['app-server']);
  try {
    await agent.request('initialize', { clientInfo: { name: 'manometer', version: '1' } });
    agent.send({ method: 'initialized' });
    const opened = await agent.request(fork ? 'thread/fork' : 'thread/resume', { threadId: id, excludeTurns: true });
    const threadId = text(fields(opened.thread).id);
    if (threadId === undefined) throw new Error('it did not open the session');
    if (focus) await agent.request('thread/inject_items', { threadId, items: [focusItem(focus)] });
    await agent.request('thread/compact/start', { threadId });
    const { params } = await agent.next(({ method }) => method === 'turn/completed');
    return { id: threadId, said: text(fields(fields(fields(params).turn).error).message) };
  } catch (error) {
    throw causeOf(error).includes('already has an active writer') ? new SessionOpenError() : error;
  } finally {
    await agent.end();
  }
}

export const codexSummarizer: Summarizer = {
  command: '/compact',
  commandTakesFocus: false,
  process: commandNamed('codex'),
  headless: { canFork: true, holderOf, compact },
};
