import { createHash } from 'node:crypto';
import path from 'node:path';
import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../../src/engine/settings';
import { describeLog } from '../../../src/logs/describe';
import { LogFile } from '../../../src/logs/log-file';
import { fixture, placeIn, readSession, scratch, write } from '../support';
import { changes, found, kinds, readLog } from './support';

const row = (type, data = {}) => ({ type, data });
const start = (data = {}) => row('session.start', { sessionId: 'session', selectedModel: 'gpt-4.1', ...data });
const user = (content) => row('user.message', { content });
const usage = (inputTokens, rest = {}) =>
  row('session.usage_record', {
    usage: { inputTokens, outputTokens: 10, interactionType: 'conversation-agent', maxPromptTokens: 200_000, ...rest },
  });
const answer = row('assistant.message', { content: 'ok' });
const result = (content) => row('tool.execution_complete', { toolCallId: 'c', result: { content } });
const long = [start(), user('first'), usage(14_000), answer, user('second'), usage(150_000), answer];
const compacting = [...long, row('session.compaction_start', { trigger: 'threshold' })];

test('a real session reads through a manual and two background compactions', () => {
  const session = readSession(fixture('copilot-cli/events.jsonl'));
  expect(session).toMatchObject({ title: 'FIRST', cwd: '/project/my_ws.v1 x' });
  expect(session.reading).toMatchObject({ budget: { inputLimit: 90_000 }, agentCompactsAt: { tokens: 80_000 } });
  expect(session.reading.events.map(({ trigger }) => trigger)).toEqual(['manual', 'automatic', 'automatic']);
  expect(changes(session)).toEqual([
    [16_890, 12_221],
    [85_000, 96_000],
    [96_000, 12_409],
  ]);
});

test('a call that was sent with the summary before the log recorded it stays the anchor', () => {
  const complete = row('session.compaction_complete', { summaryContent: 'In short.' });
  const rows = [...compacting, user('third'), usage(30_000), answer, complete];
  expect(readLog(rows).reading).toMatchObject({ tokens: 30_010, basis: 'anchored' });
  expect(readLog([...rows, usage(35_000)]).reading.events).toMatchObject([
    { before: 150_000, after: 30_000, measured: true },
  ]);
});

test.each([
  ['cached tokens are inside the prompt', usage(150_000, { cacheReadTokens: 140_000 })],
  ['zero usage is no anchor', usage(0)],
  ["a summary call's usage is no anchor", usage(190_000, { interactionType: 'conversation-compaction' })],
  ["a sub-agent's usage is no anchor", usage(5000, { interactionType: 'conversation-subagent' })],
])('%s', (_title, last) => {
  expect(readLog([...long, last]).reading).toMatchObject({ anchorTokens: 150_000, events: [] });
});

test.each([
  ['running', []],
  ['failed', [row('session.compaction_complete', { success: false, statusCode: 500 })]],
  ['cancelled', [row('session.resume')]],
])('a compaction that is %s changes nothing', (outcome, rows) => {
  expect(readLog([...compacting, ...rows]).reading).toMatchObject({ tokens: 150_010, events: [{ outcome }] });
});

test('a compaction with nothing to compact is no failure, and says why', () => {
  const refused = row('session.compaction_complete', { success: false, outcomeReason: 'nothing_to_compact' });
  expect(readLog([...compacting, refused]).reading.events).toMatchObject([
    { outcome: 'cancelled', reason: 'nothing to compact' },
  ]);
});

test('a skill counts each time that it is delivered, and a summary carries the newest one', () => {
  const contentId = `sha256:${createHash('sha256').update('Deploy.').digest('hex')}`;
  const delivered = row('skill.context_delivered_ref', { contentId, prefix: '<', suffix: '>' });
  const invoke = (content) => row('skill.invoked', { content });
  const skills = [invoke('Deploy.'), delivered, invoke('Test.'), row('skill.invoked_ref', { contentId }), delivered];
  const texts = (rows) => readLog(rows).thread.entries.map(({ text }) => text);
  expect(texts([start(), ...skills])).toEqual(['<Deploy.>', '<Deploy.>']);
  const done = row('session.compaction_complete', { success: true, summaryContent: 'In short.' });
  expect(texts([start(), ...skills, done])).toEqual(['In short.', 'Deploy.']);
});

test('an answer in several chunks is one call, of the size that was reported', () => {
  const chunk = (chunkIndex) => row('assistant.message', { content: 'word '.repeat(500), chunkIndex, chunkCount: 2 });
  const session = readLog([start(), user('first'), usage(14_000, { outputTokens: 1000 }), chunk(0), chunk(1)]);
  expect([session.reading.tokens, session.thread.callCount]).toEqual([15_000, 1]);
});

test('a background compaction keeps the messages of the user, what was added while it ran, and the overhead', () => {
  const done = row('session.compaction_complete', { success: true, summaryContent: 'In short.' });
  const session = readLog([...compacting, usage(151_000), answer, result('out'), done]);
  expect(kinds(session)).toEqual(['user', 'user', 'summary', 'assistant', 'result']);
  expect(session.reading).toMatchObject({ basis: 'estimated', events: [{ outcome: 'done', before: 151_000 }] });
  expect(session.reading.tokens).toBeCloseTo(14_000, -2);
});

test('a truncation drops the oldest messages, and clearing drops them all', () => {
  const rows = [start(), result('word '.repeat(4000)), user('last'), usage(20_000), answer];
  const truncated = readLog([...rows, row('session.truncation', { tokensRemovedDuringTruncation: 3000 })]);
  expect([kinds(truncated)[0], truncated.reading.events[0].kind]).toEqual(['user', 'truncate']);
  expect(readLog([...rows, row('session.context_cleared')]).reading.tokens).toBeLessThan(17_000);
});

test("a new model does not inherit the old one's limit", () => {
  const { reading } = readLog([...long, row('session.model_change', { newModel: 'gpt-5-mini' })]);
  expect(reading.budget.window).toEqual({ tokens: 400_000, source: 'catalogue' });
});

test('the environment moves the point where it compacts', () => {
  const env = { COPILOT_BACKGROUND_COMPACTION_THRESHOLD: '0.5' };
  expect(readLog(long, { env }).reading.agentCompactsAt.tokens).toBe(100_000);
});

test('an older log is estimated, with one system prompt, and its compaction shows the limit', () => {
  const system = row('system.message', { content: 'word '.repeat(8000) });
  const rows = [start(), system, user('first'), answer, result('out')];
  const { reading } = readLog(rows);
  expect(reading).toMatchObject({ basis: 'estimated', tokens: readLog([...rows, system]).reading.tokens });
  expect(reading.overheadTokens).toBeGreaterThan(16_000);
  const counts = { systemTokens: 10_000, toolDefinitionsTokens: 8000, conversationTokens: 86_000 };
  const compacted = readLog([...rows, row('session.compaction_start', counts)]).reading;
  expect([compacted.budget.window.tokens, compacted.agentCompactsAt.tokens]).toEqual([128_000, 102_400]);
});

test("a sub-agent's rows make a thread of their own", () => {
  const rows = [
    row('subagent.started', { agentDisplayName: 'Explorer', model: 'gpt-5-mini' }),
    usage(5000, { interactionType: 'conversation-subagent' }),
    answer,
  ].map((own) => ({ ...own, agentId: 'child' }));
  const file = write(path.join(scratch(), 'events.jsonl'), [...long, ...rows]);
  expect(readSession(file).reading).toMatchObject({ tokens: 150_010, model: 'gpt-4.1' });
  expect(new LogFile(file, { place: placeIn(scratch()) }).read().subagents).toMatchObject([
    {
      facts: { parentId: 'session', title: 'Explorer' },
      thread: { model: 'gpt-5-mini', calls: [{ promptTokens: 5000 }] },
    },
  ]);
});

test('sessions are found under COPILOT_HOME by their folder, and named by workspace.yaml', () => {
  const home = scratch();
  const log = (id, cwd) => write(path.join(home, 'session-state', id, 'events.jsonl'), [start({ context: { cwd } })]);
  const own = log('a', 'C:\\Work\\Café\\src');
  log('b', 'C:\\Work\\Cafè');
  write(path.join(own, '../workspace.yaml'), "id: a\r\nname: 'Fix: it''s broken'\r\n");
  const place = placeIn(home, { platform: 'win32', folders: ['c:\\work\\café'], env: { COPILOT_HOME: home } });
  expect(found(place)).toEqual(['session-state/a/events.jsonl']);
  expect(readSession(own).title).toBe("Fix: it's broken");
});

test('a long log gives the same reading when its older text is skimmed', () => {
  const round = (i) => [row('hook.start'), usage(20_000 + 300 * i), answer, result('word '.repeat(200))];
  const rounds = Array.from({ length: 40 }, (_, i) => round(i)).flat();
  const done = row('session.compaction_complete', { success: true, summaryContent: 'In short.' });
  const file = write(path.join(scratch(), 'events.jsonl'), [...compacting, done, ...rounds]);
  const whole = readSession(file);
  const skimmed = new LogFile(file, { place: placeIn(scratch()) }).read(0);
  expect(describeLog(file, skimmed, DEFAULT_SETTINGS).reading).toEqual(whole.reading);
  expect(skimmed.thread.entries.length).toBeLessThan(whole.thread.entries.length / 2);
});
