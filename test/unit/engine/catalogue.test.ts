import { expect, test } from 'vitest';
import { lookUpModel } from '../../../src/engine/catalogue';
import catalogue from '../../../src/engine/catalogue.json';

test.each([
  'claude-haiku-4-5',
  'claude-haiku-4.5',
  'Claude Haiku 4.5',
  'claude-haiku-4-5-20251001',
  'claude-haiku-4-5-latest',
  'anthropic/claude-haiku-4.5:free',
  'us.anthropic.claude-haiku-4-5-20251001-v1:0',
  'arn:aws:bedrock:eu-west-1:1:inference-profile/global.anthropic.claude-haiku-4-5-20251001-v1:0',
  'publishers/anthropic/models/claude-haiku-4-5@20251001',
])('%s is Claude Haiku 4.5', (model) => {
  expect(lookUpModel(model)).toEqual({ contextWindow: 200_000, maxOutput: 64_000 });
});

test.each([
  ['claude-sonnet-4-5', 200_000],
  ['claude-sonnet-4-5[1m]', 1_000_000],
  ['claude-sonnet-4-20250514', 200_000],
  ['gpt-4o-2024-08-06', 128_000],
  ['gpt-oss:120b', 131_072],
  ['models/gemini-2.5-pro-preview-06-05', 1_048_576],
  ['gemini-3-pro-preview', 1_048_576],
])('%s has a window of %i', (model, window) => {
  expect(lookUpModel(model).contextWindow).toBe(window);
});

test("the maker's window beats the resellers'", () => {
  expect(lookUpModel('openai/gpt-5.5').contextWindow).toBe(272_000);
});

test.each([undefined, '', 'auto', 'mock', 'gpt-4o-tiny', 'constructor', '__proto__'])(
  '%s is no known model',
  (model) => {
    expect(lookUpModel(model)).toBeUndefined();
  },
);

test('every model leaves room for a prompt', () => {
  const cramped = Object.entries(catalogue.models).filter(([, [window, output]]) => !(output > 0 && output < window));
  expect(cramped).toEqual([]);
});
