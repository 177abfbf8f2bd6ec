import { appendFileSync, existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startMonitor } from '../monitor/start.mjs';
import { scratch, write } from './support';

const MODEL = 'vendor/group/model';
const inputLimits = new Map([[MODEL, 100_000]]);

const running = (timestamp, promptTokens, toolCallId = `call_${timestamp}`) => ({
  requestId: `request_${timestamp}`,
  timestamp,
  message: { text: 'Go on.' },
  modelId: MODEL,
  modelState: { value: 2 },
  promptTokens,
  response: [{ kind: 'toolInvocationSerialized', toolCallId, toolId: 'copilot_readFile' }],
});

const ended = (sessionId, timestamp, promptTokens) => ({
  ...running(timestamp, promptTokens),
  modelState: { value: 1 },
  result: { metadata: { sessionId, toolCallRounds: [{ id: `round_${timestamp}`, response: 'Done.', toolCalls: [] }] } },
});

async function window(home = scratch()) {
  const folders = { transcripts: path.join(home, 'copilot/transcripts'), logs: path.join(home, 'logs') };
  const log = write(path.join(folders.logs, 'Chat.log'), 'ccreq:0 | success | model | 1ms | [panel/editAgent]\n');
  write(path.join(folders.transcripts, 'old.jsonl'), [{ type: 'session.start' }]);
  const monitor = startMonitor({ home, folders: [] });
  onTestFinished(monitor.stop);
  const activity = (timeoutMs?) => monitor.jobs.awaitChatActivity(folders, timeoutMs);
  expect(await activity(1)).toBe(false);

  const take = (requests, hints = {}, initialLocation = 'panel') => {
    const file = write(path.join(home, 'chat.json'), JSON.stringify({ initialLocation, requests }));
    return monitor.jobs.takeChatExport(file, { inputLimits, ...hints });
  };
  /** Copilot starts a turn of `id` that makes this tool call. */
  const startTurn = async (id, toolCallId) => {
    write(path.join(folders.transcripts, `${id}.jsonl`), [{ data: { toolCallId } }]);
    await activity();
    while (await activity(50));
  };
  const save = (sessionId, requests) =>
    write(path.join(monitor.workspaceStorage, `../chatSessions/${sessionId}.jsonl`), [
      { kind: 0, v: { sessionId, requests } },
    ]);
  return { home, monitor, log, activity, take, startTurn, save };
}

test("a chat's model call is activity, and an inline suggestion is none", async () => {
  const { log, activity } = await window();
  appendFileSync(log, 'ccreq:1 | success | model | 9ms | [XtabProvider]\n');
  expect(await activity(300)).toBe(false);
  appendFileSync(log, 'ccreq:2 | success | model | 9ms | [panel/editAgent]\n');
  expect(await activity()).toBe(true);
});

test('of two first turns that run at once, the export goes to the one that made its tool call', async () => {
  const { take, startTurn } = await window();
  await startTurn('one', 'call_1');
  await startTurn('two', 'call_12');
  const { session } = await take([running(1000, 20_000, 'call_1')]);
  expect(session).toMatchObject({ id: 'one', reading: { anchorTokens: 20_000, budget: { inputLimit: 90_000 } } });
});

test('a running turn that nothing identifies changes no session', async () => {
  const { take, startTurn } = await window();
  await startTurn('one', 'call_0');
  await startTurn('two', 'call_0');
  expect((await take([running(1000, 20_000, 'call_0')])).session).toBeUndefined();
  expect((await take([running(1000, 20_000, 'call_9')], { callerId: 'three' })).session).toBeUndefined();
});

test('a fork never stands for the chat that it came from', async () => {
  const { take, startTurn } = await window();
  const first = ended('source', 1000, 20_000);
  await take([first, ended('source', 2000, 30_000)]);
  expect((await take([first])).session.reading.anchorTokens).toBe(30_000);

  await startTurn('fork', 'call_3000');
  expect((await take([first, running(3000, 21_000)])).session.id).toBe('fork');
});

test('an inline chat is no session', async () => {
  const { take } = await window();
  expect((await take([ended('inline', 1000, 20_000)], {}, 'editor')).session).toBeUndefined();
});

test("an export keeps the title and the limits of the chat's file, until the model changes", async () => {
  const { monitor, take } = await window();
  const first = ended('one', 1000, 20_000);
  const selectedModel = { identifier: MODEL, metadata: { maxInputTokens: 60_000, maxOutputTokens: 4000 } };
  const saved = { sessionId: 'one', customTitle: 'Renamed', inputState: { selectedModel }, requests: [first] };
  write(path.join(monitor.workspaceStorage, '../chatSessions/one.jsonl'), [{ kind: 0, v: saved }]);
  await monitor.until((sessions) => sessions.has('vscode-chat:one'));

  const second = ended('one', 2000, 30_000);
  expect((await take([first, second])).session).toMatchObject({
    title: 'Renamed',
    reading: { anchorTokens: 30_000, budget: { inputLimit: 50_000, outputReserve: { tokens: 4000 } } },
  });

  const requests = [first, second, { ...ended('one', 3000, 40_000), modelId: 'vendor/large' }];
  expect((await take(requests)).needsLimitOf).toBe('vendor/large');
  const { session } = await take(requests, { inputLimits: new Map([['vendor/large', 300_000]]) });
  expect(session.reading.budget.inputLimit).toBe(290_000);
});

test('a chat that nobody has written to is no session yet', async () => {
  const { monitor, save } = await window();
  save('blank', []);
  save('one', [ended('one', 1000, 20_000)]);
  await monitor.until((sessions) => sessions.has('vscode-chat:one'));
  expect(monitor.sessions.size).toBe(1);
});

test('a deleted chat takes its export along', async () => {
  const { monitor, take, save } = await window();
  const first = ended('one', 1000, 20_000);
  const file = save('one', [first]);
  await monitor.until((sessions) => sessions.size === 1);
  expect((await take([first, ended('one', 2000, 30_000)])).session.reading.anchorTokens).toBe(30_000);
  rmSync(file);
  await monitor.until((sessions) => sessions.size === 0);
});

test('usage that only an export held still anchors the chat after a restart, also if it was not on screen', async () => {
  const { home, monitor, take, save } = await window();
  const { tokens } = (await take([ended('one', 1000, 12_000)])).session.reading;
  const stored = path.join(monitor.workspaceStorage, 'sessions/vscode-chat.one/token-anchors.json');
  await expect.poll(() => existsSync(stored), { timeout: 10_000 }).toBe(true);
  await monitor.stop();
  save('one', [ended('one', 1000, undefined)]);

  const { sessions, jobs, until } = (await window(home)).monitor;
  await jobs.show('vscode-chat:one');
  await until(() => sessions.get('vscode-chat:one')?.reading.basis === 'anchored');
  expect(sessions.get('vscode-chat:one').reading.tokens).toBeCloseTo(tokens, -1);
});
