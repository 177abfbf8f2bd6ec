import { createHash } from 'node:crypto';
import path from 'node:path';
import { expect, test } from 'vitest';
import { fixture, placeIn, readSession, scratch, write } from '../support';
import { changes, found, kinds, readLog } from './support';

const header = { sessionId: 'session', projectHash: 'hash' };
const user = (id, text = id) => ({ id, type: 'user', content: [{ text }] });
const answer = (id, input, tokens = {}, rest = {}) => ({
  id,
  type: 'gemini',
  content: 'ok',
  model: 'gemini-3-pro-preview',
  tokens: { input, output: 10, ...tokens },
  ...rest,
});
const response = (id, output) => ({ functionResponse: { id, response: { output } } });
const tool = (id, output) => ({ toolCalls: [{ id, name: 'shell', args: {}, result: [response(id, output)] }] });

test('a real session reads through its resumes and two compactions', () => {
  const session = readSession(fixture('gemini-cli/auto-compaction.jsonl'));
  expect(session).toMatchObject({ title: 'FIRST', lastUserAt: Date.parse('2027-01-04T13:45:21.012Z') });
  expect(session.reading).toMatchObject({ tokens: 15_105, basis: 'anchored', agentCompactsAt: { tokens: 524_288 } });
  expect(changes(session)).toEqual([
    [524_288, 524_400],
    [524_400, 15_032],
  ]);
  expect(kinds(session).slice(0, 2)).toEqual(['injected', 'summary']);
  expect(session.thread.calls).toHaveLength(12);
});

test('an answer and a result that are written again count once', () => {
  const again = { id: 'r', type: 'user', content: [response('c', 'out')] };
  const session = readLog([header, user('u'), answer('a', 9000), answer('a', 9000, {}, tool('c', 'out')), again]);
  expect(kinds(session)).toEqual(['user', 'assistant', 'call', 'result']);
  expect(session.thread.calls).toHaveLength(1);
});

test('an older document reads like its log, and zero usage is no anchor', () => {
  const messages = [user('u'), answer('a', 100_000, {}, tool('c', 'out')), answer('b', 0)];
  const { reading } = readLog(JSON.stringify({ ...header, messages }, null, 2));
  expect(reading).toEqual(readLog([header, ...messages]).reading);
  expect(reading.anchorTokens).toBe(100_000);
});

test('a rewind returns to the earlier anchor with no event', () => {
  const rows = [header, user('u'), answer('a', 9000), user('v'), answer('b', 50_000), { $rewindTo: 'v' }];
  expect(readLog(rows).reading).toMatchObject({ tokens: 9010, events: [] });
  expect(readLog([...rows, user('w'), answer('c', 9100)]).reading.events).toEqual([]);
});

const summary = user('s', '<state_snapshot>In short.</state_snapshot>');
const long = [header, user('u'), answer('a', 9000), user('v'), answer('b', 150_000)];

test.each([
  ['a patch', [summary, { $patch: { removeIds: ['u', 'a', 'v', 'b'] } }]],
  ['a new history', [{ $set: { messages: [summary] } }]],
])('a compaction written as %s leaves a small estimate that includes the overhead', (_form, rows) => {
  const { reading } = readLog([...long, ...rows]);
  expect(reading).toMatchObject({ basis: 'estimated', events: [{ kind: 'history', before: 150_000 }] });
  expect(reading.tokens).toBeCloseTo(9000, -2);
});

test('a message that only quotes a summary is no compaction', () => {
  expect(readLog([...long, summary, answer('c', 150_100)]).reading).toMatchObject({ tokens: 150_110, events: [] });
});

test('a fall that the log does not explain is an inferred event', () => {
  expect(readLog([...long, user('w'), answer('c', 40_000)]).reading.events).toMatchObject([{ inferred: true }]);
});

test('masked results lower the reading at once, and make one event', () => {
  const rows = [header, user('u'), answer('a', 9000, {}, tool('c', 'word '.repeat(20_000))), answer('b', 40_000)];
  const masked = [...rows, { $patch: { updates: [{ id: 'r', content: [response('c', 'masked')] }] } }];
  expect(readLog(masked).reading.tokens).toBeLessThan(20_000);
  const { events } = readLog([...masked, user('v'), answer('d', 9500)]).reading;
  expect(events).toMatchObject([{ kind: 'evict', inferred: false, before: 40_000, after: 9500 }]);
});

test.each([
  [10_020, 11_030],
  [9020, 9030],
])('after 1,000 tokens of thought and a prompt of %i, the next is %i', (second, next) => {
  const thoughts = { thoughts: 1000 };
  const rows = [header, user('u'), answer('a', 9000, thoughts, tool('c', 'out')), answer('b', second, thoughts)];
  expect(readLog(rows).reading.tokens).toBe(next);
});

test("the project's threshold beats the user's, and a sub-agent names its parent", () => {
  const home = scratch();
  const project = path.join(home, 'project');
  const threshold = (share) => JSON.stringify({ model: { compressionThreshold: share } });
  write(path.join(home, '.gemini/settings.json'), threshold(0.75));
  write(path.join(project, '.gemini/settings.json'), threshold(0.25));
  write(path.join(home, '.gemini/tmp/p/.project_root'), project);
  const read = (name, rows) => readSession(write(path.join(home, '.gemini/tmp', name), rows), { place: placeIn(home) });
  expect(read('q/chats/1.jsonl', [header]).reading.agentCompactsAt.tokens).toBe(786_432);
  expect(read('p/chats/parent/2.jsonl', [{ ...header, kind: 'subagent' }])).toMatchObject({
    parentId: 'parent',
    reading: { agentCompactsAt: { tokens: 262_144 } },
  });
});

test("sessions are found by the project's recorded path, or by its hash in older versions", () => {
  const home = scratch();
  const folder = path.join(home, 'café');
  const hash = createHash('sha256').update(folder).digest('hex');
  const tmp = (name) => `moved/.gemini/tmp/${name}`;
  const own = [`${hash}/chats/old.json`, 'caf/chats/1.jsonl', 'caf/chats/parent/2.jsonl'].map(tmp);
  const others = ['caf/chats/1.json', 'caf/logs.json', 'caf-1/chats/3.jsonl', `${'0'.repeat(64)}/chats/4.json`].map(
    tmp,
  );
  for (const name of [...own, ...others]) write(path.join(home, name), [header]);
  write(path.join(home, tmp('caf/.project_root')), path.join(folder, 'below'));
  write(path.join(home, tmp('caf-1/.project_root')), path.join(home, 'cafè'));
  const env = { GEMINI_CLI_HOME: path.join(home, 'moved') };
  expect(found(placeIn(home, { folders: [folder], env }))).toEqual(own.sort());
});

test('thoughts leave the prompt at the next message of the user, also after a cancelled answer', () => {
  const rows = [header, user('u'), answer('a', 9000, { thoughts: 1000 }, tool('c', 'out'))];
  expect(readLog(rows).reading.tokens).toBeCloseTo(10_000, -2);
  expect(readLog([...rows, user('v')]).reading.tokens).toBeCloseTo(9000, -2);
});

test('tool calls that an older version appended to an earlier answer are counted', () => {
  const toolCalls = ['c', 'd'].map((id) => ({ id, name: 'write_file', args: { content: 'word '.repeat(1000) } }));
  expect(readLog([header, user('u'), answer('a', 9000, {}, { toolCalls })]).reading.tokens).toBeGreaterThan(11_000);
});
