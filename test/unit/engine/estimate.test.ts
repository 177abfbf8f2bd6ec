import { expect, test } from 'vitest';
import { estimateNext } from '../../../src/engine/estimate';
import { Recorder } from '../../../src/engine/recorder';
import { countByCharacters, createSizer } from '../../../src/engine/sizing';
import { countTokens } from '../../../src/tokenizer';
import { reported } from './threads';

const result = (id, tokens) => ({ id, kind: 'result', callId: id, text: '', hiddenTokens: tokens - 12 });

/** A thread whose prompt grows by each of `steps` for a result of 1,000 tokens, with one more result as its tail. */
function grown(model, steps) {
  const thread = reported([20_000], { model });
  for (const [i, step] of steps.entries()) {
    thread.add(result(`result-${i}`, 1000));
    thread.startCall();
    thread.report({ promptTokens: thread.calls.at(-1).promptTokens + step });
  }
  thread.add(result('tail', 1000));
  return estimateNext(thread).tailTokens;
}

test('the ratio of an unknown model is learned from its own steps, and an odd step is ignored', () => {
  expect(grown('unlisted', [])).toBe(1000);
  expect(grown('unlisted', [1500, 1500, 24_000, 1500, 1500, 1500])).toBeCloseTo(1470, -1);
  expect(grown('gpt-5.5', [1500, 1500])).toBe(1000);
});

test('a change to a model with another tokenizer rescales the figure, and makes it an estimate', () => {
  const thread = reported([115_000], { model: 'claude-opus-4-6' });
  thread.useModel('claude-sonnet-4-6');
  expect(estimateNext(thread)).toMatchObject({ tokens: 115_000, basis: 'anchored' });
  thread.useModel('claude-opus-4-8');
  expect(estimateNext(thread)).toMatchObject({ tokens: 158_000, basis: 'estimated' });
});

test.each([
  ['gpt-5-codex', -3000],
  ['gpt-5.5', -3000],
  ['gemini-3-pro-preview', -3000],
  ['gpt-5.6-sol', 0],
  ['claude-opus-4-6', 0],
])('a new turn on %s changes the reasoning by %i', (model, change) => {
  const thread = reported([], { model });
  thread.startCall();
  thread.report({ promptTokens: 20_000, outputTokens: 3000, reasoningTokens: 3000 });
  thread.add({ id: 'next', kind: 'user', text: '' });
  expect(estimateNext(thread).tokens).toBe(23_005 + change);
});

test('without a tail the tokenizer is never asked', () => {
  const refuse = () => expect.unreachable();
  expect(estimateNext(reported([20_000, 21_000]), refuse).tokens).toBe(21_000);
});

test('an image counts by its pixels, as each provider does', () => {
  const entry = { id: 'a', kind: 'assistant', text: '', images: [{ width: 2000, height: 1500 }] };
  const models = ['claude-opus-4-6', 'claude-opus-5-6', 'gpt-5.5', 'gemini-2.5-pro'];
  expect(models.map((model) => createSizer(model)(entry))).toEqual([1600, 4000, 3000, 1100]);
});

test.each([
  'const parsed = await readFile(path.join(root, "package.json"), "utf8");\n',
  '这个函数读取配置文件，并返回其中的设置。',
  'Эта функция читает файл настроек и возвращает их.',
])('counting by characters is within a third on %j', (sentence) => {
  const text = sentence.repeat(50);
  expect(Math.abs(countByCharacters(text) / countTokens(text) - 1)).toBeLessThan(1 / 3);
});

test('a thread that never compacts forgets old text, and keeps its figure', () => {
  const thread = new Recorder(0);
  const text = 'x'.repeat(1_000_000);
  for (let i = 1; i <= 100; i++) {
    thread.add({ id: `big-${i}`, kind: 'user', text });
    thread.startCall();
    thread.report({ promptTokens: 1000 * i });
  }
  expect(thread.entries.length).toBeLessThan(14);
  expect(estimateNext(thread)).toMatchObject({ tokens: 100_000, basis: 'anchored' });
});
