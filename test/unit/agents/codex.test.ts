import path from 'node:path';
import { expect, test } from 'vitest';
import { fixture, jsonl, placeIn, readSession, scratch, write } from '../support';
import { codex } from './rows';
import { changes, found, kinds, readLog } from './support';

const { meta, turn, user, answer, call, output, count, event, compacted } = codex;
const opening = [meta(), ...turn('Fix the parser')];
const after = (...rows) => readLog([...opening, ...rows]);

test('input of 184,704 with 183,936 cached reads as 184,704', () => {
  const { reading } = after(answer(), count(184_704, { cached_input_tokens: 183_936 }));
  expect(reading).toMatchObject({ anchorTokens: 184_704, tokens: 184_804, basis: 'anchored' });
});

test("a tool's output is tail wherever the version puts its report", () => {
  const result = output('x'.repeat(4000));
  const logs = [
    [...opening, call(), result, count(20_000)],
    [...opening, call(), count(20_000), result, count(20_000)],
    [...opening.filter(({ type }) => type !== 'event_msg'), count(20_000), call(), result],
  ].map((rows) => readLog(rows));
  expect(logs.map(({ reading, thread }) => [reading.tokens, thread.calls.length])).toEqual(Array(3).fill([21_212, 1]));
});

test('a long output counts as far as it is sent', () => {
  expect(after(call(), output('x'.repeat(900_000)), count(20_000)).reading.tailTokens).toBeCloseTo(13_300, -2);
});

test('the mark for a full context is no measurement', () => {
  const { reading } = after(answer(), count(10_872), count(0, { total_tokens: 247_478 }));
  expect(reading).toMatchObject({ tokens: 10_972, events: [] });
});

test('a summary call is no anchor, no inferred event and not the "before" of its compaction', () => {
  const session = readSession(fixture('codex/two-compactions.jsonl'));
  expect(changes(session)).toEqual([
    [15_873, 11_049],
    [250_000, 11_115],
  ]);
  expect(session.reading.events).toMatchObject([
    { trigger: 'manual', spentTokens: 16_103 },
    { trigger: 'automatic', spentTokens: 16_494 },
  ]);
});

test("after a compaction Codex's own estimate stands, unless it leaves out the tools", () => {
  const rows = [call(), count(9000), call(), count(240_000), compacted('Summary')];
  expect(after(...rows, count(0, { total_tokens: 14_000 })).reading).toMatchObject({
    tokens: 14_000,
    anchorTokens: undefined,
    basis: 'estimated',
    events: [{ before: 240_000, after: 14_000, measured: false }],
  });
  expect(after(...rows, count(0, { total_tokens: 2000 })).reading.tokens).toBeCloseTo(9000, -2);
});

test('reasoning leaves at a new turn, which is no event, and stays for a notification or a steer', () => {
  const thinking = { output_tokens: 10_100, reasoning_output_tokens: 10_000 };
  const rows = [call(), count(10_000, thinking), output(''), call(), count(20_112, thinking), output('')];
  const done = [...rows, answer(), count(30_224)];
  expect(after(...done, ...turn('ok')).reading.tokens).toBeCloseTo(10_330, -1);
  expect(after(...done, ...turn('ok'), answer(), count(10_330)).reading.events).toEqual([]);
  expect(after(...done, user('<subagent_notification>done')).reading.tokens).toBeGreaterThan(30_324);
  expect(after(...rows, user('and be quick')).reading.tokens).toBeGreaterThan(30_224);
});

test('a rollback goes back to the earlier anchor', () => {
  const rows = [answer(), count(9000), ...turn('more'), answer(), count(50_000)];
  expect(after(...rows, event('thread_rolled_back', { num_turns: 1 })).reading.tokens).toBe(9100);
});

test("what Codex writes in the user's role is neither a title nor the user's words", () => {
  const session = readLog([
    meta(),
    user('# AGENTS.md instructions for /work/app'),
    user('<environment_context>'),
    user('# Context from my IDE setup:\n## My request for Codex:\nFix the parser'),
  ]);
  expect(kinds(session)).toEqual(['injected', 'injected', 'user']);
  expect(session.title).toBe('Fix the parser');
});

test("a sub-agent keeps its own id, although its parent's row follows", () => {
  const session = readLog([meta({ id: 'child', parent_thread_id: 'thread-1' }), ...opening]);
  expect(session).toMatchObject({ id: 'child', parentId: 'thread-1' });
  expect(session.lastUserAt).toBeUndefined();
});

test('a fork continues its parent from the point where it left, and is an estimate without it', () => {
  const home = scratch();
  const shared = jsonl([...opening, answer(), count(9000)]);
  const history_base = { thread_id: 'thread-1', end_byte_offset: Buffer.byteLength(shared) };
  const fork = write(path.join(home, 'sessions/2027/01/05/rollout-b-fork.jsonl'), [meta({ id: 'fork', history_base })]);
  expect(readSession(fork).reading.basis).toBe('estimated');

  const later = jsonl([...turn('more'), answer(), count(50_000)]);
  write(path.join(home, 'sessions/2027/01/04/rollout-a-thread-1.jsonl'), shared + later);
  expect(readSession(fork)).toMatchObject({ id: 'fork', title: 'Fix the parser', reading: { tokens: 9100 } });
});

test.each([
  [258_400, '', [272_000, 244_800]],
  [475_000, '', [500_000, 450_000]],
  [272_000, '', [272_000, 244_800]],
  [258_400, 'model_auto_compact_token_limit = 100_000', [272_000, 100_000]],
  [258_400, 'model_auto_compact_token_limit = 900000', [272_000, 244_800]],
  [258_400, 'profile = "a"\n[profiles.a]\nmodel_auto_compact_token_limit = 50000', [272_000, 50_000]],
  [null, 'model_context_window = 100000', [100_000, 90_000]],
])('a stated window of %s with the config %j gives %j', (stated, config, expected) => {
  const home = scratch();
  write(path.join(home, '.codex/config.toml'), config);
  const { reading } = readLog([...opening, answer(), count(9000, {}, stated)], { home });
  expect([reading.budget.window.tokens, reading.agentCompactsAt.tokens]).toEqual(expected);
});

test('rollouts are found under CODEX_HOME by the folder that they record', () => {
  const home = scratch();
  const name = (id) => `elsewhere/sessions/2027/01/04/rollout-${id}.jsonl`;
  write(path.join(home, name('a')), [meta({ cwd: 'C:\\Users\\me\\äpp\\src' })]);
  write(path.join(home, name('b')), [meta({ cwd: 'C:\\Users\\me\\öpp' })]);
  const env = { CODEX_HOME: path.join(home, 'elsewhere') };
  expect(found(placeIn(home, { env, platform: 'win32', folders: ['c:\\users\\me\\äpp'] }))).toEqual([name('a')]);
});
