import { describe, expect, test } from 'vitest';
import { CannotFitError } from '../../../src/engine/layers/contract';
import { afterOverflow, recordUsage, runLadder } from '../../../src/engine/layers/run';
import { Chat, CLAUDE, RULE } from './chat';

describe('emergency truncation', () => {
  test('keeps the head and tail of one huge result, and the rounds before it', async () => {
    const chat = new Chat();
    await chat.rounds(5, { prose: 500 });
    const [huge] = chat.round({ results: [400_000] });
    const { entries, kinds, tokens, anchors } = await chat.send();
    const { text } = entries.at(-1);
    expect(kinds).toEqual(['emergency']);
    expect(tokens).toBeLessThan(chat.limit / 2);
    expect(entries.slice(0, -1)).toEqual(chat.entries.slice(0, -1));
    expect([text.slice(0, 999), text.slice(-999)]).toEqual([huge.text.slice(0, 999), huge.text.slice(-999)]);
    expect(chat.recall(text)).toBe(huge.text);
    expect(anchors).toEqual([]);
  });

  test.each(['', 'a'])(
    'leaves well-formed text that fits, where the ends are denser than the middle',
    async (shift) => {
      const chat = new Chat();
      const end = '😀'.repeat(150_000);
      chat.add('result', shift + end + chat.text(400_000) + end + shift, { callId: chat.call('a', {}).callId });
      const { entries, tokens } = await chat.send();
      expect(entries.at(-1).text.isWellFormed()).toBe(true);
      expect(tokens).toBeLessThan(chat.limit / 2);
    },
  );

  test('acts where an estimate under the limit may be a request over it', async () => {
    const chat = new Chat();
    await chat.rounds(2);
    expect((await chat.rounds(1, { results: [135_000], skew: 1.35 })).tokens).toBeLessThan(chat.limit);
  });

  test("cuts the user's message only when it cannot fit", async () => {
    const sent = async (tokens) => {
      const chat = new Chat();
      const pasted = chat.add('user', chat.text(tokens));
      const call = await chat.send();
      expect(call.tokens).toBeLessThan(chat.limit);
      expect(call.entries[1].text).toBe(RULE);
      return call.entries.includes(pasted);
    };
    expect([await sent(150_000), await sent(200_000)]).toEqual([true, false]);
  });

  test('leaves out images that cannot fit', async () => {
    const chat = new Chat({ window: 64_000 });
    chat.answer(chat.call('shots', {}), 5, { images: Array(30).fill({ width: 1600, height: 1600 }) });
    const { entries, tokens } = await chat.send();
    expect(entries.at(-1)).toMatchObject({ text: expect.stringContaining('images left out'), images: undefined });
    expect(tokens).toBeLessThan(chat.limit);
  });

  test('gives a clear error where what must stay cannot fit', async () => {
    const chat = new Chat({ window: 64_000 });
    chat.pins = [chat.text(30_000)];
    await expect(chat.send()).rejects.toThrow(CannotFitError);
  });
});

describe("after the provider's overflow error", () => {
  test('the retry is at most halfway to the overhead', async () => {
    const chat = new Chat();
    const { tokens } = await chat.rounds(20, { results: [3000] });
    const retry = afterOverflow(chat.inputs());
    expect(retry.events).toMatchObject([{ kind: 'emergency', before: tokens }]);
    expect(retry.estimate.tokens).toBeLessThanOrEqual((18_000 + tokens) / 2);
  });

  test('a result that makes up most of the request is cut', async () => {
    const chat = new Chat();
    await chat.rounds(3);
    chat.round({ results: [50_000] });
    const refused = chat.keep(await runLadder(chat.inputs()));
    expect(afterOverflow(chat.inputs()).estimate.tokens).toBeLessThan(0.6 * refused.estimate.tokens);
  });

  test('there is no event where nothing can go', () => {
    expect(afterOverflow(new Chat().inputs()).events).toEqual([]);
  });
});

describe('the size of a request', () => {
  test('is learned from anchors where the provider counts far more than the sizer', async () => {
    const chat = new Chat();
    await chat.rounds(10, { results: [3000], skew: 1.6 });
    const { estimate, tokens } = await chat.until('evict', { results: [3000], skew: 1.6 });
    expect(estimate.basis).toBe('anchored');
    expect(Math.abs(estimate.tokens - tokens)).toBeLessThan(3000);
  });

  test("rests on no other model's anchor, and on no zero", async () => {
    const chat = new Chat();
    const call = await chat.send();
    expect(recordUsage(call, 0).anchors).toEqual([]);
    const { estimate, log } = await runLadder(chat.inputs({ model: CLAUDE }));
    expect(estimate).toMatchObject({ basis: 'estimated', skippedAnchors: 1 });
    expect(log[0]).toContain('anchor none, 1 skipped');
  });

  test('rests on no lifetime total, which would leave the chat refused for good', async () => {
    const chat = new Chat();
    Object.assign(chat, recordUsage(await chat.send(), 5_000_000));
    expect((await chat.rounds(1)).estimate.tokens).toBeLessThan(20_000);
  });

  test('does not take dense text in a resumed chat for overhead', async () => {
    const chat = new Chat();
    for (let i = 0; i < 10; i++) chat.round({ results: [4000], skew: 2 });
    await chat.send();
    expect((await chat.rounds(1)).overheadTokens).toBeLessThan(35_000);
  });

  test('is kept under the limit by the rungs when the provider never reports', async () => {
    const chat = new Chat();
    for (let i = 0; i < 80; i++) {
      chat.round({ prose: 3000 });
      chat.keep(await runLadder(chat.inputs({ callIndex: i })));
    }
    expect([...new Set(chat.state.events.map(({ kind }) => kind))]).toEqual(['evict', 'truncate', 'history']);
  });
});

test("the log gives each decision's inputs and no message text", async () => {
  const chat = new Chat();
  await chat.until('history', { prose: 4000, path: 'secret.ts' });
  const log = chat.calls.flatMap((call) => call.log).join('\n');
  expect(log).toMatch(/tokens \d+ \(anchor \d+, tail \d+\), overhead 18000, limit 174000, reserves 16000 \+ 10000/);
  expect(log).toMatch(/history \(automatic\) done: \d+ → \d+ tokens/);
  expect(log).not.toMatch(/alpha|billing|secret|Goal/);
});
