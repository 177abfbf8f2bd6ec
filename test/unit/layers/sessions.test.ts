import { expect, test } from 'vitest';
import { CannotFitError } from '../../../src/engine/layers/contract';
import { Chat, CLAUDE, GPT, RULE } from './chat';

const firstOfEach = (chat) => [...new Set(chat.calls.flatMap(({ kinds }) => kinds))];
const repeats = (chat) =>
  chat.calls.flatMap(({ kinds }, i) => kinds.filter((kind) => chat.calls[i - 1]?.kinds.includes(kind)));

async function work(chat, rounds, shape) {
  for (let i = 1; i <= rounds; i++) {
    await chat.rounds(1, { ...shape, skew: [1, 1.25, 0.85][i % 3] });
    if (i % 30 === 0) {
      chat.round({ results: [], prose: 50 });
      chat.add('user', `Task ${i}`);
      await chat.send();
    }
    if (i === rounds / 2) chat.reload();
  }
}

test.each([
  [4000, 18_000],
  [8000, 18_000],
  [16_000, 18_000],
  [4000, 22_000],
])(
  '150 rounds in a 64,000 window with %i of output and %i of overhead climb the ladder in order',
  async (maxOutput, overhead) => {
    const chat = new Chat({ window: 64_000, maxOutput, overhead });
    await work(chat, 150, { results: [700], prose: 250 });
    expect(firstOfEach(chat)).toEqual(['evict', 'truncate', 'history']);
    expect(repeats(chat)).toEqual([]);
    expect(Math.max(...chat.calls.map(({ tokens }) => tokens))).toBeLessThan(chat.limit);
    expect(chat.calls.at(-1).entries[1].text).toBe(RULE);
    for (const { estimate, tokens } of chat.calls) expect(Math.abs(estimate.tokens / tokens - 1)).toBeLessThan(0.05);
  },
);

const WINDOWS = [44_000, 48_000, 64_000, 100_000, 128_000, 200_000, 400_000, 1_000_000];

test.each(
  WINDOWS.flatMap((window) => [GPT, CLAUDE].flatMap((model) => [true, false].map((on) => [window, model, on]))),
)(
  'a window of %i on %s, with layer 1 %s and 18,000 of overhead, neither overflows nor loops',
  async (window, model, layer1Enabled) => {
    const chat = new Chat({ window, model, maxOutput: 4000, settings: { layer1Enabled } });
    const room = chat.limit - 18_000;
    await work(chat, 150, { results: [room / 50], prose: room / 100, thinking: room / 400 });
    expect(Math.max(...chat.calls.map(({ tokens }) => tokens))).toBeLessThan(chat.limit);
    expect(repeats(chat)).toEqual([]);
    expect(firstOfEach(chat)).toContain('history');
    expect(firstOfEach(chat)).not.toContain('emergency');
    expect(chat.calls.filter(({ kinds }) => kinds.length > 0).length).toBeLessThan(chat.calls.length / 3);
  },
);

test('a 32,000 window that the overhead nearly fills is called too small, and still never overflows', async () => {
  const chat = new Chat({ window: 32_000, maxOutput: 2000 });
  await work(chat, 60, { results: [200], prose: 20 });
  expect(chat.calls[0].notices).toEqual([expect.stringContaining('too small for this agent')]);
  expect(Math.max(...chat.calls.map(({ tokens }) => tokens))).toBeLessThan(20_000);
  expect(repeats(chat)).toEqual([]);
  expect(chat.prompts).toEqual([]);
});

test('a 32,000 window whose limit is below the overhead gets an error that gives both figures', async () => {
  const sending = new Chat({ window: 32_000 }).send();
  await expect(sending).rejects.toThrow(CannotFitError);
  await expect(sending).rejects.toThrow(/system prompt and tools alone take 18,000 tokens.* limit is 16,000/);
});

test('a window of 16,384 with no max output does not loop', async () => {
  const chat = new Chat({ window: 16_384, maxOutput: 0, overhead: 2000 });
  await work(chat, 60, { results: [250], prose: 30 });
  expect(firstOfEach(chat)).toEqual(['history']);
  expect(repeats(chat)).toEqual([]);
});
