import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../src/engine/settings';
import { countTokens } from '../../src/tokenizer';
import { planTrim } from '../../src/trim/plan';
import { writeTrim } from '../../src/trim/write';
import { sourceFile } from '../editor/harness/scripts';
import { hold } from '../model/server';
import { PNG } from '../unit/trim/logs';
import { type RealAgent, startAgent } from './harness';

/** Claude Code would summarize at 67,000 tokens, and Codex at 244,800. */
const LOW_THRESHOLD = { CLAUDE_CODE_AUTO_COMPACT_WINDOW: '100000' };
const STALE_TOKENS = 300_000;

async function trim({ place }: RealAgent, file: string) {
  const original = readFileSync(file);
  const plan = planTrim(file, { place, settings: DEFAULT_SETTINGS, countText: countTokens });
  const mark = await writeTrim(plan);
  expect(readFileSync(file).equals(original)).toBe(true);
  return { ...mark, id: plan.preview.copyId, file: plan.copyFile };
}

/** Resumes a copy for one call, which nothing may refuse or precede. */
async function resume(agent: RealAgent, copy: { id: string }) {
  const from = agent.model.requests.length;
  agent.model.script = () => ({ reasoning: 'Nothing is left to do.', text: 'Resumed.' });
  await agent.run('Go on.', copy.id);
  const requests = agent.model.requests.slice(from);
  expect(requests.map((request) => [request.error, agent.isSummaryRequest(request)])).toEqual([[undefined, false]]);
  return requests[0];
}

const offBy = (request, { after }) => Math.abs(request.promptTokens - after) / request.promptTokens;
const textsOf = (request, role: string) => request.messages.filter((m) => m.role === role).map(({ text }) => text);
const filesNamedIn = (request) =>
  textsOf(request, 'tool').flatMap((text) => /^\[evicted: .*; read (.*)\]$/.exec(text)?.[1] ?? []);

async function codexServer(agent: RealAgent) {
  const server = agent.start(['app-server']);
  await server.request('initialize', {
    clientInfo: { name: 'tests', version: '1' },
    capabilities: { experimentalApi: true },
  });
  server.send({ method: 'initialized' });
  return server;
}

describe.each(['claude-code', 'codex'] as const)('%s', (id) => {
  test('resumes a copy, and a trim of that copy, at the size of the preview, and reads evicted text back', async () => {
    const agent = await startAgent(id);
    await agent.readFiles(24);
    const original = await agent.run('Read the sources.');
    const copy = await trim(agent, original.file);
    expect(copy.after).toBeLessThan(0.7 * copy.before);

    const request = await resume(agent, copy);
    expect(offBy(request, copy)).toBeLessThan(0.1);
    expect(textsOf(request, 'user').join()).toContain('Read the sources.');
    expect(JSON.stringify(request.body)).not.toContain('Trimmed to');

    await agent.readFiles(10);
    await agent.run('Read some more.', copy.id);
    const second = await trim(agent, copy.file);
    const next = await resume(agent, second);
    expect(offBy(next, second)).toBeLessThan(0.1);
    expect(filesNamedIn(next)).toEqual(expect.arrayContaining(filesNamedIn(request)));

    const [oldest] = filesNamedIn(next);
    agent.model.script = ({ round }) => (round === 0 ? { toolCalls: [agent.readCall(oldest)] } : { text: 'Done.' });
    await agent.run('What was in the first file?', second.id);
    const readBack = textsOf(agent.model.requests.at(-1), 'tool').at(-1);
    for (const line of sourceFile(1).split('\n')) expect(readBack).toContain(line);
    expect(agent.model.requests.filter(({ error }) => error)).toEqual([]);
  });

  test('does not summarize the copy of a session whose last report was over the threshold', async () => {
    const agent = await startAgent(id, LOW_THRESHOLD);
    await agent.readFiles(12);
    const read = agent.model.script;
    agent.model.script = async (request) => {
      const reply = await read(request);
      return reply.toolCalls ? reply : { ...reply, usage: { promptTokens: STALE_TOKENS } };
    };
    const original = await agent.run('Read the sources.');
    await resume(agent, await trim(agent, original.file));
  });

  test('resumes a copy that was made after a compaction, while the original was in the middle of a turn', async () => {
    const agent = await startAgent(id);
    await agent.readFiles(2);
    const session = await agent.open();
    await session.send('Read the sources.');
    await session.send('/compact');
    await agent.readFiles(14);
    const [read, gate] = [agent.model.script, hold()];
    agent.model.script = async (request) => {
      const reply = await read(request);
      if (!reply.toolCalls) await gate.wait();
      return reply;
    };
    const turn = session.send('Read some more.');
    await gate.reached;
    const file = await agent.logOf(session.id);
    const rows = () => readFileSync(file, 'utf8').split('\n');
    const lastResult = () =>
      rows().findIndex((row) => row.includes('value16x0') && /tool_result|_call_output/.test(row));
    await expect.poll(lastResult, { timeout: 30_000 }).toBeGreaterThan(0);
    // As it stood while the last result was being written: a call with no answer, and half a line.
    const moment = join(agent.home, 'moment.jsonl');
    writeFileSync(
      moment,
      rows()
        .slice(0, lastResult() + 1)
        .join('\n')
        .slice(0, -100),
    );
    const copy = await trim(agent, moment);
    gate.release();
    await turn;

    const request = await resume(agent, copy);
    expect(offBy(request, copy)).toBeLessThan(0.1);
    expect(JSON.stringify(request.messages)).toContain('The user asked for the sources to be read');
    expect(JSON.stringify(request.messages)).not.toContain('value1x0');
    expect(JSON.stringify(request.messages)).toContain('value15x0');
  });
});

test('Claude Code reads evicted arguments, images and attached files without asking, and reads an evicted file anew', async () => {
  const agent = await startAgent('claude-code');
  const image = join(agent.workspace, 'shot.png');
  writeFileSync(image, PNG);
  writeFileSync(join(agent.workspace, 'notes.ts'), sourceFile(98));
  const [first] = await agent.readFiles(10);
  const read = agent.model.script;
  const write = { name: 'Write', input: { file_path: join(agent.workspace, 'new.ts'), content: sourceFile(99) } };
  agent.model.script = (request) =>
    request.round === 0 ? { toolCalls: [agent.readCall(image), write] } : read(request);
  const copy = await trim(agent, (await agent.run('Look, write and read. See @notes.ts')).file);

  const request = await resume(agent, copy);
  expect(JSON.stringify(request.body)).not.toMatch(/value9[89]x1/);
  const [, attached] = /\[evicted: Read [^\]]*notes\.ts, .*; read (.*)\]/.exec(textsOf(request, 'user').join('\n'));
  expect(JSON.stringify(request.body)).not.toContain('"base64"');
  const calls = request.messages.flatMap(({ toolCalls = [] }) => toolCalls);
  const [, written] = /read (.*)\]/.exec(calls.find(({ name }) => name === 'Write').input.content);
  const notes = filesNamedIn(request).map((file) => readFileSync(file, 'utf8'));
  const [, picture] = /\[image\/png: (.*)\]/.exec(notes.join('\n'));

  const toolCalls = [written, picture, attached, first].map(agent.readCall);
  agent.model.script = ({ round }) => (round === 0 ? { toolCalls } : { text: 'Done.' });
  // It knows the copy by its title. Without --allowedTools, a read that needs a prompt is refused.
  const flags = ['--permission-mode', 'default', '--output-format', 'json', '--resume', copy.title];
  const result = await agent.start(['-p', 'Read them.', ...flags]).next(({ type }) => type === 'result');
  expect(result.permission_denials).toEqual([]);
  const last = agent.model.requests.at(-1);
  const readBack = textsOf(last, 'tool').slice(-4).join();
  expect(readBack).toContain('value99x1');
  expect(readBack).toContain('value98x1');
  expect(readBack).toContain('value1x1');
  expect(JSON.stringify(last.body)).toContain('"base64"');
});

test('Codex lists the copy of a reverted fork under its title, and resumes it without the files it came from', async () => {
  const agent = await startAgent('codex');
  await agent.readFiles(12);
  const parent = await agent.run('Read the sources.');
  let server = await codexServer(agent);
  const { thread: fork } = await server.request('thread/fork', { threadId: parent.id });
  await server.end();
  await agent.run('Keep this turn.', fork.id);
  await agent.run('Undo this turn.', fork.id);
  await agent.run('Only the parent has this turn.', parent.id);
  server = await codexServer(agent);
  const { thread } = await server.request('thread/resume', { threadId: fork.id });
  const reverted = await server.request('thread/revert', { threadId: fork.id, beforeTurnId: thread.turns.at(-1).id });
  await server.end();
  expect(reverted.thread.path).not.toBe(fork.path);

  const copy = await trim(agent, reverted.thread.path);
  for (const file of [parent.file, fork.path, reverted.thread.path]) rmSync(file);
  server = await codexServer(agent);
  const { data } = await server.request('thread/list', {});
  await server.end();
  expect(data.find(({ id }) => id === copy.id).preview).toMatch(/^\[Trimmed to .*\] Read the sources\.$/);
  const request = await resume(agent, copy);
  expect(textsOf(request, 'user').filter((text) => !text.startsWith('<'))).toEqual([
    'Read the sources.',
    'Keep this turn.',
    'Go on.',
  ]);
  expect(offBy(request, copy)).toBeLessThan(0.1);
});
