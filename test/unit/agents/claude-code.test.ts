import path from 'node:path';
import { expect, test } from 'vitest';
import { slugOf } from '../../../src/agents/claude-code/home';
import { fixture, placeIn, readSession, scratch, write } from '../support';
import { claude } from './rows';
import { changes, found, kinds, readLog } from './support';

const { user, result, reply, attachment, boundary } = claude;
const after = (...rows) => readLog([user('Fix the parser'), ...rows]);

test('the next prompt is the input with both cache figures, plus the answer', () => {
  const { reading } = after(reply(9000, { usage: { input_tokens: 200, cache_creation_input_tokens: 800 } }));
  expect(reading).toMatchObject({ tokens: 10_100, anchorTokens: 10_000, basis: 'anchored' });
});

test('two server iterations of 90k with a total of 180k read as 90k', () => {
  const iterations = [89_000, 90_000].map((input_tokens) => ({ type: 'message', input_tokens, output_tokens: 50 }));
  expect(after(reply(179_000, { usage: { iterations } })).reading.tokens).toBe(90_050);
});

test('an error row with zero usage changes nothing', () => {
  const error = reply(0, { model: '<synthetic>', text: 'API Error', isApiErrorMessage: true });
  expect(after(reply(100_000), error).reading).toMatchObject({ tokens: 100_100, model: 'claude-opus-4-6' });
});

test('a log whose usage is all zeros is an estimate that includes the overhead', () => {
  const { reading } = after(reply(0), result('x'.repeat(4000)), reply(0));
  expect(reading.basis).toBe('estimated');
  expect(reading.tokens).toBeGreaterThan(19_000);
});

test('the rows of one reply are one call, also with a result between them', () => {
  const { thread } = after(reply(20_000, { id: 'a' }), result('ok'), reply(20_000, { id: 'a' }));
  expect(thread.calls).toHaveLength(1);
});

test('the opening count of a stream is not taken for the size of its answer', () => {
  const streamed = (output_tokens) =>
    after(reply(20_000, { text: 'word '.repeat(800), usage: { output_tokens }, message: { stop_reason: null } }));
  expect(streamed(8).reading.tailTokens).toBeGreaterThan(800);
  expect(streamed(700).reading.tailTokens).toBe(700);
});

test('a compaction with no reply yet is a small estimate that includes the overhead', () => {
  const { reading } = after(
    reply(12_000),
    reply(150_000),
    boundary({ trigger: 'manual', preTokens: 150_100, postTokens: 300 }),
    user('Summary. '.repeat(100), { isCompactSummary: true }),
  );
  expect(reading.basis).toBe('estimated');
  expect(reading.tokens).toBeCloseTo(12_300, -2);
  expect(reading.events).toMatchObject([{ trigger: 'manual', before: 150_100, after: reading.tokens }]);
});

test('a compaction keeps the rows that it preserves, and the next call measures it', () => {
  const session = readSession(fixture('claude-code/two-compactions.jsonl'));
  expect(changes(session)).toEqual([
    [17_222, 12_686],
    [976_598, 14_252],
  ]);
  expect(kinds(session).slice(0, 4)).toEqual(['thinking', 'assistant', 'call', 'result']);
});

test('a fall from 903k to 275k with no marker is an inferred event', () => {
  expect(after(reply(903_000), user('go on'), reply(275_000)).reading.events).toMatchObject([
    { inferred: true, before: 903_000, after: 275_000 },
  ]);
});

test('a rewind goes back to the earlier anchor, and is no event', () => {
  const rows = [reply(20_000), user('second', { parentUuid: 'p' }), reply(90_000), user('third', { parentUuid: 'p' })];
  expect(after(...rows).reading.anchorTokens).toBe(20_000);
  expect(after(...rows, reply(20_200)).reading.events).toEqual([]);
});

test('rows that a resumed log repeats count once', () => {
  const rows = [reply(20_000), result('x'.repeat(400)), reply(60_000), result('y'.repeat(400))];
  expect(after(...rows, ...rows).reading).toEqual(after(...rows).reading);
});

test('attachments count as far as they reach the model', () => {
  const added = (...args) => after(reply(20_000), attachment(...args)).reading.tailTokens - 100;
  const content = 'text '.repeat(200);
  expect(added({ type: 'hook_success', hookEvent: 'PostToolUse', content })).toBe(0);
  expect(added({ type: 'hook_success', hookEvent: 'UserPromptSubmit', content })).toBeGreaterThan(200);
  expect(added({ type: 'task_reminder', content: [] })).toBeGreaterThan(100);
  expect(added({ type: 'of_a_later_version' }, { rendered: [{ content }] })).toBeGreaterThan(200);
});

test('more tools move the reading by the difference', () => {
  const snapshot = (...tools) => attachment({ type: 'prompt_snapshot', systemPrompt: ['Be brief.'], tools });
  const rows = [snapshot(), reply(20_000), snapshot({ name: 'Bash' })];
  expect(after(...rows).reading.tokens).toBe(20_100);
  expect(after(...rows, snapshot({ name: 'Bash' }, { name: 'x'.repeat(4000) })).reading.tokens).toBeCloseTo(21_400, -2);
});

test("only the user's own words count as the last time that they wrote", () => {
  const later = { timestamp: '2027-01-05T00:00:00.000Z' };
  const session = after(
    reply(20_000),
    result('ok', later),
    user('<task-notification>done</task-notification>', later),
    user('Base directory for this skill', { ...later, isMeta: true }),
  );
  expect(session).toMatchObject({ title: 'Fix the parser', lastUserAt: Date.parse('2027-01-04T12:00:00.000Z') });
});

test("the user's title beats the one that the agent makes up", () => {
  const rows = [
    { type: 'custom-title', customTitle: 'Mine' },
    { type: 'ai-title', aiTitle: 'Made up' },
  ];
  expect(after(...rows).title).toBe('Mine');
});

test('a sub-agent is a session of its own, and its usage never anchors the parent', () => {
  const side = { isSidechain: true, agentId: 'a1' };
  const file = write(path.join(scratch(), 'agent-a1.jsonl'), [user('Search', side), reply(8000, side)]);
  write(file.replace('.jsonl', '.meta.json'), '{"description":"Find the tests"}');
  const session = readSession(file);
  expect(session).toMatchObject({ id: 'session-1-agent-a1', parentId: 'session-1', title: 'Find the tests' });
  expect(session.lastUserAt).toBeUndefined();
  expect(after(reply(50_000), reply(8000, { isSidechain: true })).reading.tokens).toBe(50_100);
});

const limits = ({ reading }) => [reading.budget.window.tokens, reading.agentCompactsAt?.tokens];

test.each([
  ['claude-opus-4-6', {}, [200_000, 167_000]],
  ['claude-sonnet-4-5-20250929', {}, [200_000, 167_000]],
  ['claude-opus-5-6', {}, [400_000, 367_000]],
  ['claude-sonnet-5', {}, [1_000_000, 967_000]],
  ['claude-opus-4-6', { ANTHROPIC_MODEL: 'opus[1m]' }, [1_000_000, 967_000]],
  ['claude-opus-5-6', { CLAUDE_CODE_DISABLE_1M_CONTEXT: '1' }, [200_000, 167_000]],
  ['claude-opus-5-6', { CLAUDE_CODE_AUTO_COMPACT_WINDOW: '50000' }, [100_000, 67_000]],
  ['claude-sonnet-5', { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: '10' }, [1_000_000, 98_000]],
  ['claude-opus-5-6', { DISABLE_AUTO_COMPACT: '1' }, [1_000_000, undefined]],
  ['unlisted', { CLAUDE_CODE_MAX_CONTEXT_TOKENS: '64000' }, [64_000, 31_000]],
])('%s with %j has the window and compaction point %j', (model, env, expected) => {
  expect(limits(readLog([user('hi'), reply(20_000, { model })], { env }))).toEqual(expected);
});

test('what the log shows corrects the rules', () => {
  const over = after(reply(219_313));
  expect(over.reading.budget.window).toEqual({ tokens: 1_000_000, source: 'inferred' });
  expect(limits(over)).toEqual([1_000_000, 967_000]);
  expect(limits(after(reply(20_000, { requestedModel: 'claude-opus-4-6[1m]' })))).toEqual([1_000_000, 967_000]);
  expect(limits(after(reply(396_000, { model: 'claude-opus-4-8' })))).toEqual([1_000_000, 967_000]);
  const early = after(reply(115_000), boundary({ trigger: 'auto', preTokens: 117_000 }));
  expect(early.reading.agentCompactsAt).toEqual({ tokens: 117_000, source: 'inferred' });
});

test("a project's local settings beat the user's, and a damaged file sets nothing", () => {
  const home = scratch();
  const cwd = path.join(home, 'app');
  write(path.join(home, '.claude/settings.json'), '{"autoCompactWindow":1000000}');
  write(path.join(cwd, '.claude/settings.json'), '{"autoCompactWindow"');
  write(path.join(cwd, '.claude/settings.local.json'), '{"autoCompactWindow":150000}');
  const startedIn = (cwd) => readLog([user('hi', { cwd }), reply(20_000, { model: 'claude-opus-5-6' })], { home });
  expect(limits(startedIn(cwd))).toEqual([150_000, 117_000]);
  expect(limits(startedIn('/work/app'))).toEqual([1_000_000, 967_000]);
});

test.each([
  ['linux', ['/work/项目', '/other'], ['/work/项目', '/work/项目/src', '/other'], ['/work/测试', '/other-app']],
  ['linux', [`/${'deep/'.repeat(50)}a`], [`/${'deep/'.repeat(50)}a/src`], [`/${'deep/'.repeat(50)}b`]],
  ['win32', ['c:\\Users\\Me\\app'], ['C:\\Users\\me\\app\\src'], ['D:\\Users\\me\\app']],
  ['darwin', ['/Users/me/Caf\u00e9'], ['/Users/me/cafe\u0301'], ['/Users/me/Cafe']],
])('on %s a workspace finds the sessions that ran in it, and no others', (platform, folders, inside, outside) => {
  const home = scratch();
  const names = [...inside, ...outside].map((cwd, i) => {
    const name = `config/projects/${slugOf(cwd)}/${i}.jsonl`;
    write(path.join(home, name), [{ type: 'queue-operation' }, user('hi', { cwd })]);
    return name;
  });
  const place = placeIn(home, { platform, folders, env: { CLAUDE_CONFIG_DIR: path.join(home, 'config') } });
  expect(found(place)).toEqual(names.slice(0, inside.length).sort());
});

test("sub-agents' logs are found, and the other files of a session are not", () => {
  const home = scratch();
  const dir = '.claude/projects/-work-app/s';
  for (const name of ['subagents/agent-1.jsonl', 'subagents/model-calls/agent-1.jsonl', 'tool-results/agent-1.jsonl']) {
    write(path.join(home, dir, name), [user('hi')]);
  }
  expect(found(placeIn(home, { platform: 'linux', folders: ['/work/app'] }))).toEqual([
    `${dir}/subagents/agent-1.jsonl`,
  ]);
});
