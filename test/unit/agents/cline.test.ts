import path from 'node:path';
import { expect, test } from 'vitest';
import { fixture, placeIn, readSession, scratch, write } from '../support';
import { changes, found, kinds, readLog } from './support';

const transcript = (messages, rest = {}) =>
  JSON.stringify({ sessionId: 's', updated_at: '', messages, ...rest }, null, 2);
const user = (id, content = id) => ({ id, role: 'user', content });
const answer = (id, inputTokens, model = 'gpt-4o') => ({
  id,
  role: 'assistant',
  content: 'ok',
  modelInfo: { id: model },
  metrics: { inputTokens, outputTokens: 10, cacheReadTokens: 4000 },
});
const long = [user('u'), answer('a', 6000), user('v'), answer('b', 110_000)];

test.each(['task.messages.json', 'task.json', 'task.compaction.json'])('a real session reads from %s', (name) => {
  const session = readSession(fixture(`cline/${name}`));
  expect(session).toMatchObject({ id: '1799070883010_220l3', title: 'do the work', cwd: '/project/ws' });
  expect(session.reading).toMatchObject({ tokens: 17_651, model: 'gpt-4o', agentCompactsAt: { tokens: 115_200 } });
  expect(changes(session)).toEqual([
    [125_000, 125_000],
    [125_000, 17_601],
  ]);
  expect(kinds(session)[0]).toBe('summary');
});

test('a manifest without its messages names the missing file', () => {
  const file = write(path.join(scratch(), 's.json'), '{"session_id":"s","workspace_root":"/","provider":"p"}');
  expect(() => readSession(file)).toThrow('s.messages.json');
});

test.each([
  ['b', { basis: 'estimated', tokens: expect.closeTo(6000, -2), events: [{ before: 110_000 }] }],
  ['restored-away', { basis: 'anchored', tokens: 110_010, events: [] }],
])('a compaction that ends on message %s counts only if that is still there', (id, expected) => {
  const file = write(path.join(scratch(), 's.messages.json'), transcript(long));
  const messages = [{ role: 'user', content: 'In short.', metadata: { kind: 'compaction_summary' } }];
  const compaction = { source_message_count: 4, source_last_message_key: `id:${id}`, messages };
  write(path.join(file, '../s.compaction.json'), JSON.stringify(compaction));
  expect(readSession(file).reading).toMatchObject(expected);
});

test.each([
  ['run_commands', 8000],
  ['read_files', 50_000],
])('the output of %s counts as it is sent, cut to %i characters', (name, length) => {
  const content = [{ type: 'tool_result', name, content: [{ result: 'x'.repeat(90_000) }] }];
  const { thread } = readLog(transcript([...long, user('r', content)]));
  expect(thread.entries.at(-1).text).toHaveLength(length + '{"result":""}'.length);
});

test("a reminder is not the user's writing", () => {
  const reminder = { ...user('r'), ts: 2000, metadata: { userRunSpan: 0 } };
  expect(readLog(transcript([{ ...user('u'), ts: 1000 }, reminder])).lastUserAt).toBe(1000);
});

test('a prompt above the presumed window revises it', () => {
  const { budget } = readLog(transcript([user('u'), answer('a', 219_313, 'claude-haiku-4-5')])).reading;
  expect(budget.window).toEqual({ tokens: 400_000, source: 'inferred' });
});

test.each([
  ['gpt-5-mini', 'openai-native', 400_000, 244_800],
  ['openai/gpt-5.5', 'cline', 1_050_000, 829_800],
  ['gpt-5.5', 'openai-codex', 400_000, 232_560],
  ['claude-haiku-4-5', 'anthropic', 200_000, 180_000],
])('%s from %s has a window of %i, and is compacted at %i', (model, provider, window, mark) => {
  const file = write(path.join(scratch(), 's.messages.json'), transcript([user('u'), answer('a', 6000, model)]));
  write(path.join(file, '../s.json'), JSON.stringify({ session_id: 's', provider }));
  const { budget, agentCompactsAt } = readSession(file).reading;
  expect([budget.window.tokens, agentCompactsAt.tokens]).toEqual([window, mark]);
});

test('it never compacts on a model that it does not know, or when that is switched off', () => {
  expect(readLog(transcript([user('u'), answer('a', 6000, 'home-made')])).reading.agentCompactsAt).toBeUndefined();
  const env = { CLINE_DATA_DIR: scratch() };
  write(path.join(env.CLINE_DATA_DIR, 'settings/global-settings.json'), '{"compactionEnabled":false}');
  expect(readLog(transcript(long), { env }).reading.agentCompactsAt).toBeUndefined();
});

test.each([
  [undefined, '.cline/data/sessions'],
  ['CLINE_DIR', 'data/sessions'],
  ['CLINE_DATA_DIR', 'sessions'],
  ['CLINE_SESSION_DATA_DIR', '.'],
])('with %s set, sessions and their sub-agents are found in %s', (variable, dir) => {
  const home = scratch();
  const folder = path.join(home, 'project');
  for (const [id, cwd] of Object.entries({ s: folder, other: home })) {
    write(path.join(home, dir, id, `${id}.json`), JSON.stringify({ session_id: id, cwd }));
    write(path.join(home, dir, id, `${id}.messages.json`), transcript(long));
  }
  const child = write(path.join(home, dir, 's/z.messages.json'), transcript(long, { origin: { parentThreadId: 's' } }));
  const place = placeIn(home, { folders: [folder], env: variable ? { [variable]: home } : {} });
  expect(found(place)).toEqual(['s', 'z'].map((name) => path.posix.join(dir, `s/${name}.messages.json`)));
  expect(readSession(child)).toMatchObject({ parentId: 's', cwd: folder });
});
