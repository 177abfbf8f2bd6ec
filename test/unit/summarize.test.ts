import { spawnSync } from 'node:child_process';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AgentProcess } from '../../src/summarize/agent-process';
import { expectedTokens } from '../../src/summarize/expected';
import { planHandOver } from '../../src/summarize/hand-over';
import { familyOf, findRunner, listProcesses } from '../../src/summarize/processes';
import { checkedId, findExecutable, PROGRAMS } from '../../src/summarize/programs';
import { expectSummary, summarize } from '../../src/summarize/summarize';
import { SUMMARIZERS } from '../../src/summarize/summarizers';
import { scratch, write } from './support';

const { 'claude-code': claude, 'copilot-cli': copilot, codex } = SUMMARIZERS;
const deadPid = () => spawnSync(process.execPath, ['-e', '']).pid;
const summary = (at, more) => ({ id: '0', kind: 'history', by: 'agent', outcome: 'done', at, ...more });

test.each(['--help', '../x', 'a b', 'a&calc', '%PATH%', 'a\n', ''])('the id %j reaches no command line', (id) => {
  expect(() => checkedId(id)).toThrow('no agent can resume');
});

test('a missing executable gets a message that names the setting', async () => {
  await expect(findExecutable(PROGRAMS.codex, path.join(scratch(), 'codex'))).rejects.toThrow(
    'Set manometer.executables.codex',
  );
});

test('the clipboard never holds a line break or a control character', () => {
  const focus = fc.string({ unit: fc.constantFrom('a', ' ', '\n', '\r', '\x1b', '\x03', '\u2028', '-', '😀') });
  const property = fc.property(focus, (text) =>
    /^\/compact( [^\p{Cc}\u2028]+)?$/u.test(planHandOver(claude, {}, text).clipboard),
  );
  fc.assert(property, { seed: 3 });
});

test('the hand-over passes a focus only where the command takes one', () => {
  const clipboard = (summarizer, holder) => planHandOver(summarizer, holder, '-x "y"').clipboard;
  expect(clipboard(copilot, { pid: 1 })).toBe('/compact -x "y"');
  expect(clipboard(copilot, { isEditorChat: true })).toBe('/compact');
  expect([codex, SUMMARIZERS.cline, SUMMARIZERS['gemini-cli']].map((one) => clipboard(one))).toEqual([
    '/compact',
    '/compact',
    '/compress',
  ]);
});

test('a focus so long that Claude Code would take the paste for a prompt is pasted after the typed command', () => {
  const focus = 'word '.repeat(200).trim();
  expect(planHandOver(claude, {}, focus)).toEqual({
    clipboard: focus,
    steps: expect.stringMatching(/^type \/compact/),
  });
});

test('a Claude Code session is open while its process lives, or lives in another container', async () => {
  const home = scratch();
  const session = { id: 's', file: path.join(home, 'projects/p/s.jsonl') };
  const running = (pid, more) =>
    write(path.join(home, `sessions/${pid}.json`), JSON.stringify({ sessionId: 's', ...more }));
  const holder = () => claude.headless.holderOf(session);
  expect(await holder()).toBeUndefined();
  const dead = deadPid();
  running(dead);
  running(process.pid, { sessionId: 'other' });
  expect(await holder()).toBeUndefined();
  running(process.pid);
  expect(await holder()).toEqual({ pid: process.pid, isShared: false });
  running(process.ppid);
  expect(await holder()).toMatchObject({ isShared: true });
  running(process.ppid, { sessionId: 'other' });
  write(path.join(home, `sessions/${process.pid}.json`), '{');
  running(dead, { pidDomain: 'linux:machine:pid:[1]' });
  expect(await holder()).toEqual({ isShared: false });
});

test("a dead Copilot CLI holds nothing, and a chat of VS Code's is never compacted from outside", async () => {
  const dir = scratch();
  const holder = () => copilot.headless.holderOf({ id: 's', file: path.join(dir, 'events.jsonl') });
  write(path.join(dir, `inuse.${deadPid()}.lock`), '');
  expect(await holder()).toBeUndefined();
  write(path.join(dir, 'workspace.yaml'), 'id: s\nclient_name: vscode-agent-host\n');
  expect(await holder()).toEqual({ isEditorChat: true });
});

test("only the agent's own new summary ends the wait", async () => {
  let events = [summary(1), summary(2, { outcome: 'running' })];
  const next = expectSummary(() => events, 's');
  events = [
    summary(1),
    summary(2, { outcome: 'cancelled' }),
    summary(3, { kind: 'evict' }),
    summary(4, { by: 'manometer' }),
  ];
  await expect(next(AbortSignal.abort())).rejects.toThrow();
  events = [summary(5)];
  expect(await next(AbortSignal.abort())).toEqual(summary(5));
});

test('a summary is not reported for a session that was opened while it was made', async () => {
  const events = [];
  const headless = {
    holderOf: async () => (events.length > 0 ? { pid: 1 } : undefined),
    compact: async ({ id }) => events.push(summary(1)) && { id },
  };
  const request = { session: { id: 's' }, launch: {}, eventsOf: () => events };
  await expect(summarize(headless, request)).rejects.toThrow('opened meanwhile');
});

test('the terminal is the one with the process, else the one with the id, else the only one with the agent', () => {
  const processes = [
    [1, 0, 'zsh'],
    [2, 1, 'node /usr/bin/codex'],
    [3, 2, '/lib/bin/codex'],
    [4, 0, 'pwsh'],
    [5, 4, '"C:\\My Tools\\codex.exe" resume abc'],
    [6, 0, 'vim codex-notes.md'],
  ].map(([pid, parent, command]) => ({ pid, parent, command }));
  const find = (roots, wanted) =>
    findRunner(
      roots.map((root) => familyOf(root, processes)),
      { process: codex.process, id: 'xyz', ...wanted },
    );
  expect(find([4, 1], { pid: 3 })).toBe(1);
  expect(find([4, 1], { pid: 9 })).toBe(-1);
  expect(find([1, 4], { id: 'abc' })).toBe(1);
  expect(find([6, 1])).toBe(1);
  expect(find([1, 4])).toBe(-1);
});

test("cancelling ends what the agent's launcher started", async () => {
  const cancel = new AbortController();
  const launcher = `const { pid } = require('child_process').spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], { stdio: 'inherit' }); console.log(JSON.stringify({ pid }));`;
  const agent = new AgentProcess({ executable: process.execPath, cwd: scratch(), env: {}, signal: cancel.signal }, [
    '-e',
    launcher,
  ]);
  const { pid } = await agent.next(() => true);
  expect(familyOf(process.pid, await listProcesses()).map((found) => found.pid)).toContain(pid);
  cancel.abort();
  // The output closes only when both have gone.
  await expect(agent.next(() => true)).rejects.toThrow('ended without an answer');
});

test('an agent that fails at its start is quoted', async () => {
  const agent = new AgentProcess({ executable: process.execPath, cwd: scratch(), env: {} }, [
    '-e',
    'console.error("Not logged in")',
  ]);
  await expect(agent.request('initialize', {})).rejects.toThrow('Not logged in');
});

test.each([
  [168_000, 18_000, 30_000],
  [22_000, 18_000, 20_000],
  [9000, 18_000, 9000],
])('%i tokens with an overhead of %i are expected to become %i', (tokens, overheadTokens, expected) => {
  expect(expectedTokens({ tokens, overheadTokens }, 'claude-code')).toBe(expected);
});

test.each([
  ['gemini-cli', 510_000, 161_000],
  ['cline', 100_000, 31_000],
  ['cline', 25_000, 25_000],
])('%s keeps the newest part of %i tokens beside its summary, which leaves about %i', (agent, tokens, expected) => {
  expect(expectedTokens({ tokens, overheadTokens: 10_000 }, agent)).toBe(expected);
});
