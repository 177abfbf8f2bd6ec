import { expect, test } from 'vitest';
import { readingText } from '../../src/editor/chat/reading-text';
import { takeReading } from '../../src/engine/reading';
import { Recorder } from '../../src/engine/recorder';
import { DEFAULT_SETTINGS } from '../../src/engine/settings';

function readingAfter(prompts, stated, rules?) {
  const thread = new Recorder(0);
  thread.stated = stated;
  for (const promptTokens of prompts) {
    thread.startCall();
    thread.report({ promptTokens });
  }
  return takeReading(thread, { settings: DEFAULT_SETTINGS, rules });
}

const LIMITS = { contextWindow: 200_000, maxOutput: 16_000 };
const PROMPTS = [70_000, 80_000, 90_000, 100_000];

test('a managed agent hears the next rung, and the calls left to the limit', () => {
  expect(readingText({ mode: 'managed', reading: readingAfter(PROMPTS, LIMITS) }).split('\n')).toEqual([
    'Context: 100,000 of 174,000 tokens (57%).',
    'Next rung: truncate at 139,200 tokens (the oldest rounds leave the request).',
    'At the recent pace, the input limit is about 7 model calls away.',
  ]);
});

test('a watched agent hears that rungs are advice, and the calls left to its own compaction', () => {
  const rules = { compactsAt: () => ({ tokens: 150_000, source: 'agent' }) };
  const text = readingText({ mode: 'watched', reading: readingAfter(PROMPTS, LIMITS, rules) });
  expect(text).toContain('nothing happens by itself');
  expect(text).toContain('automatically from 150,000 tokens.\nAt the recent pace, that is about 5 model calls away.');
});

test('without a known limit, an agent hears its tokens and no percentage', () => {
  const text = readingText({ mode: 'watched', reading: readingAfter(PROMPTS, {}) });
  expect(text).toBe('Context: 100,000 tokens. The input limit is unknown.');
});
