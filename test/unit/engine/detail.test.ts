import fc from 'fast-check';
import { expect, test } from 'vitest';
import { total } from '../../../src/engine/apportion';
import { describeThread } from '../../../src/engine/detail';
import { packCalls, unpackCalls } from '../../../src/engine/packed-calls';
import { takeReading } from '../../../src/engine/reading';
import { Recorder } from '../../../src/engine/recorder';
import { DEFAULT_SETTINGS } from '../../../src/engine/settings';
import { SEEDED } from './threads';

/** About `tokens` by the count of characters. */
const prose = (tokens) => 'x'.repeat(tokens / 0.275);

/** Builds a thread whose first call shows an overhead of about 10,000. */
function started() {
  const thread = new Recorder(18_000);
  let ids = 0;
  const add = (kind, text, more = {}) => thread.add({ id: `e${ids++}`, kind, text, ...more });
  const round = (promptTokens, { tool = 'read', result = '', thought = '', callId = `c${ids}`, ...more } = {}) => {
    thread.startCall();
    if (thought) add('thinking', thought);
    add('call', JSON.stringify({ path: `${tool}.ts` }), { callId, tool });
    thread.report({ promptTokens, outputTokens: more.outputTokens ?? 20 });
    add('result', result, { callId, images: more.images });
  };
  thread.useModel('gpt-5.5');
  add('user', prose(95));
  return { thread, add, round };
}

function describe(thread) {
  const reading = takeReading(thread, { settings: DEFAULT_SETTINGS });
  const detail = describeThread(thread, reading, DEFAULT_SETTINGS);
  return { ...detail, reading, part: Object.fromEntries(detail.parts.map(({ name, tokens }) => [name, tokens])) };
}

test('a result is as large as the anchors around it say, whatever its characters suggest', () => {
  const { thread, round } = started();
  round(10_100, { tool: 'dense', result: prose(1000) });
  round(13_120, { tool: 'sparse', result: prose(1000) });
  round(13_740);
  const { heaviest, tools } = describe(thread);
  expect(heaviest.slice(0, 2)).toMatchObject([
    { kind: 'result', tool: 'dense', about: 'dense.ts', tokens: 3000 },
    { kind: 'result', tool: 'sparse', about: 'sparse.ts', tokens: 600 },
  ]);
  expect(tools[0]).toEqual({ name: 'dense', tokens: 3000 });
});

test('the reported size of an answer goes to the model, and not to the result that follows', () => {
  const { thread, round } = started();
  round(10_100, { thought: prose(200), outputTokens: 5000, result: prose(1000) });
  round(16_100);
  const { part } = describe(thread);
  expect(part.thinking + part.arguments).toBe(5020);
  expect(part.results).toBe(1000 + 12);
});

test('growth that no entry can explain is not blamed on a small one', () => {
  const { thread, round } = started();
  round(10_100, { result: 'ok' });
  round(33_100);
  const { part, heaviest } = describe(thread);
  expect(part.unlogged).toBeGreaterThan(22_500);
  expect(heaviest[0]).toMatchObject({ kind: 'user' });
});

test('reasoning that the provider dropped leaves the thinking, and the results keep their size', () => {
  const { thread, round } = started();
  round(10_100, { thought: prose(3000), outputTokens: 3020, result: prose(8000) });
  round(21_120);
  round(18_152);
  const { part, heaviest } = describe(thread);
  expect(part.thinking ?? 0).toBeLessThan(20);
  expect(heaviest[0]).toMatchObject({ kind: 'result', tokens: 8000 });
});

test('without an anchor, a count by the tokenizer is shared among the entries', () => {
  const { thread } = started();
  const reading = takeReading(thread, { settings: DEFAULT_SETTINGS, countText: (text) => text.length });
  const { parts } = describeThread(thread, reading, DEFAULT_SETTINGS);
  expect(parts.map(({ name }) => name)).toEqual(['overhead', 'user']);
});

test('a guess at unlogged text that proves too large does not shrink the summary beside it', () => {
  const { thread, round } = started();
  round(10_100);
  thread.compact({}, [
    { id: 'summary', kind: 'summary', text: prose(3000) },
    { id: 'guess', kind: 'injected', text: '', hiddenTokens: 7000 },
  ]);
  round(13_500);
  const { part, heaviest } = describe(thread);
  expect(part).toMatchObject({ summary: 3000, unlogged: 500 });
  expect(heaviest.map(({ entryId }) => entryId)).not.toContain('guess');
});

test('an image counts apart from the text of its result', () => {
  const { thread, round } = started();
  round(10_100, { result: prose(100), images: [{ width: 640, height: 640 }] });
  expect(describe(thread).part).toMatchObject({ images: 480, results: 112 });
});

test('a result belongs to the newest call with its id', () => {
  const { thread, round } = started();
  round(10_100, { tool: 'first', callId: 'call_0', result: prose(500) });
  round(10_620, { tool: 'second', callId: 'call_0', result: prose(100) });
  expect(describe(thread).tools.map(({ name }) => name)).toEqual(['first', 'second']);
});

test('the lightest tools are folded into one line, and ten items are listed', () => {
  const { thread, round } = started();
  for (let i = 0; i < 12; i++) round(10_100 + 520 * i, { tool: `tool${i}`, result: prose(488) });
  const { tools, heaviest } = describe(thread);
  expect(tools).toHaveLength(6);
  expect(tools[5]).toEqual({ name: '7 other tools', tokens: 3500 });
  expect(heaviest).toHaveLength(10);
});

const tokens = fc.nat(30_000);
const step = fc.oneof(
  { weight: 6, arbitrary: fc.record({ is: fc.constant('round'), prompt: fc.nat(300_000), tokens, tool: fc.nat(9) }) },
  fc.record({ is: fc.constantFrom('user', 'system', 'injected', 'assistant', 'thinking', 'image'), tokens }),
  fc.record({ is: fc.constantFrom('compact', 'rewind', 'model', 'overhead'), tokens }),
);

test('for any session the parts are whole, positive, and add up exactly to the reading', () => {
  const property = fc.property(fc.array(step, { maxLength: 40 }), (steps) => {
    const { thread, add, round } = started();
    for (const { is, tokens, prompt, tool } of steps) {
      const some = thread.entries.slice(0, tokens % (thread.entries.length + 1));
      if (is === 'round') round(prompt, { tool: `t${tool}`, result: prose(tokens), outputTokens: tokens % 900 });
      else if (is === 'image') add('user', '', { images: [{ width: tokens % 2000, height: 700 }] });
      else if (is === 'compact') thread.compact({}, some);
      else if (is === 'rewind') thread.restore(some);
      else if (is === 'model') thread.useModel(tokens % 2 ? 'claude-opus-4-7' : 'gpt-5.5');
      else if (is === 'overhead') thread.overheadTokens = tokens;
      else add(is, prose(tokens));
    }
    const { parts, part, tools, heaviest, reading } = describe(thread);
    expect(total(parts)).toBe(reading.tokens);
    expect(total(tools)).toBe(part.results ?? 0);
    expect(total(heaviest)).toBeLessThanOrEqual(reading.tokens);
    for (const share of [...parts, ...tools, ...heaviest])
      expect(share.tokens).toSatisfy((n) => Number.isInteger(n) && n > 0);
    expect(heaviest).toEqual(heaviest.toSorted((a, b) => b.tokens - a.tokens));
  });
  fc.assert(property, SEEDED);
});

test('the calls come out of their buffer as they went in, with or without a time', () => {
  const calls = [
    { index: 0, promptTokens: 18_000, at: Date.UTC(2026, 0, 2, 3, 4, 5, 678) },
    { index: 7, promptTokens: 1_048_576 },
  ];
  expect(unpackCalls(packCalls(calls))).toEqual(calls);
});
