import { describe, expect, test } from 'vitest';
import { previewCompaction, runLadder, summarizeNow, undoLast } from '../../../src/engine/layers/run';
import { Chat, RULE } from './chat';

const PROSE = { results: [1000], prose: 4000 };
const alone = (settings = {}) => new Chat({ settings: { layer1Enabled: false, ...settings } });
const hasSummary = ({ entries }) => entries.some(({ kind }) => kind === 'summary');

describe('truncation', () => {
  test('aims halfway, and leaves a note that lists what the rounds touched', async () => {
    const chat = new Chat();
    const { events, request, tokens } = await chat.until('truncate', { ...PROSE, path: 'src/app.ts' });
    expect(events.at(-1).before).toBeGreaterThanOrEqual(139_200);
    expect(tokens).toBeLessThanOrEqual(78_600);
    expect(tokens).toBeGreaterThan(72_000);
    const note = request.find(({ stored }) => !stored).entry.text;
    expect(note).toContain('read_file src/app.ts');
    expect(chat.recall(note)).toContain(chat.entries[4].text);
  });

  test('never cuts between parallel results, and leaves an unanswered call alone', async () => {
    const chat = new Chat({ window: 64_000 });
    for (let i = 0; i < 40; i++) {
      chat.add('assistant', chat.text(900));
      const calls = [chat.call('a', {}), chat.call('b', {})];
      chat.answer(calls[0], 20);
      chat.add('user', 'A word between two results.');
      chat.add('assistant', 'One is still running.');
      chat.answer(calls[1], 20);
    }
    const unanswered = chat.call('slow', {});
    const { entries, kinds } = await chat.send();
    const ids = (kind) => entries.filter((entry) => entry.kind === kind).map(({ callId }) => callId);
    expect(kinds).toContain('truncate');
    expect(ids('call')).toEqual([...ids('result'), unanswered.callId]);
  });
});

describe('a summary', () => {
  test('fires on the request as it would be without truncation, and reads stubs but no thinking or image', async () => {
    const chat = new Chat();
    const image = chat.answer(chat.call('shot', {}), 0, { images: [{ width: 800, height: 600 }] });
    const { events, entries } = await chat.until('history', { ...PROSE, thinking: 10 });
    expect(events[0].before).toBeLessThan(100_000);
    expect(events[0].spentTokens).toBeGreaterThan(100_000);
    const read = chat.prompts.join();
    expect(read).toContain('[evicted: read_file');
    expect(read).toContain('Goal, Decisions, Files changed, Open work, Errors');
    expect(read).not.toContain('## thinking');
    expect(entries.filter(({ kind }) => kind === 'injected')).toEqual([]);
    expect(chat.archives.get(events[0].id).entries).toContain(image);
  });

  test.each([
    ['off', () => alone()],
    ['unconfigured', () => new Chat({ maxOutput: 0 })],
  ])('works alone at 75%% when layer 1 is %s', async (_state, create) => {
    const chat = create();
    await chat.until('history', PROSE);
    expect(chat.state.events).toMatchObject([{ kind: 'history', outcome: 'done', thresholdTokens: 130_500 }]);
  });

  test('keeps a rule in the first message and the pins verbatim through three compactions', async () => {
    const chat = alone();
    chat.pins = ['Use  tabs.\nAlways.'];
    for (let i = 0; i < 3; i++) {
      chat.summary = async () => ({ text: `Summary ${i}` });
      await chat.until('history', PROSE);
    }
    const texts = chat.calls.at(-1).entries.map(({ text }) => text);
    expect(texts.slice(1, 4)).toEqual([
      RULE,
      expect.stringMatching(/Summary 2$/),
      expect.stringContaining(chat.pins[0]),
    ]);
    expect(chat.prompts.at(-1)).toMatch(/<earlier-summary>[^<]*Summary [12]/);
  });

  test('keeps a pair adjacent through call, compaction, result, compaction', async () => {
    const chat = alone({ keepRecentTokens: 0 });
    await chat.rounds(8, PROSE);
    chat.add('assistant', chat.text(6000));
    const call = chat.call('slow', {});
    const first = chat.keep(await summarizeNow(chat.inputs()));
    const result = chat.answer(call, 100);
    const second = chat.keep(await summarizeNow(chat.inputs()));
    expect(first.events).toMatchObject([{ trigger: 'manual', outcome: 'done' }]);
    expect(second.notices).toEqual(['A summary would free nothing.']);
    expect(second.request.slice(-2).map(({ entry }) => entry)).toEqual([call, result]);
  });

  test('does not repeat when checked again with no new usage', async () => {
    const chat = alone();
    for (let i = 0; i < 27; i++) chat.round(PROSE);
    const first = chat.keep(await runLadder(chat.inputs()));
    const again = await runLadder(chat.inputs());
    expect(first.events).toHaveLength(1);
    expect(again.state).toBe(first.state);
    expect(again.request).toEqual(first.request);
  });

  test('keeps as much recent history as the setting asks for, and is previewed', async () => {
    const chat = alone({ keepRecentTokens: 25_000 });
    await chat.rounds(20, PROSE);
    const preview = previewCompaction(chat.inputs());
    chat.summary = async ({ maxTokens }) => ({ text: chat.text(maxTokens) });
    const { events } = await summarizeNow(chat.inputs(), 'the parser');
    expect(events[0].after).toBeCloseTo(18_000 + 25_000 + 4000, -4);
    expect(preview).toMatchObject({ before: events[0].before, summary: { calls: 1 } });
    expect(preview.summary.after).toBeCloseTo(events[0].after, -2);
    expect(chat.prompts[0]).toContain('focus on: the parser');
  });

  test('is not paid for where it cannot get near its aim', async () => {
    const chat = alone();
    await chat.rounds(3, PROSE);
    await chat.rounds(1, { results: [105_000] });
    expect(chat.calls.at(-1).log.join()).toContain('would not get near its aim');
    expect(chat.prompts).toEqual([]);
  });

  test('comes in chunks that fit, at most four unasked', async () => {
    const dormant = (rounds) => {
      const chat = new Chat({ window: 64_000 });
      for (let i = 0; i < rounds; i++) chat.round({ prose: 1000 });
      return chat;
    };
    const short = dormant(60);
    expect(hasSummary(await short.until('history'))).toBe(true);
    expect(short.prompts).toHaveLength(3);

    const long = dormant(200);
    expect((await long.rounds(3, { prose: 1000 })).notices).toEqual([expect.stringMatching(/takes \d+ model calls/)]);
    expect(long.prompts).toEqual([]);
    expect((await summarizeNow(long.inputs())).events).toMatchObject([{ outcome: 'done' }]);
    expect(long.prompts.length).toBeGreaterThan(4);
    for (const text of long.prompts) expect(long.size({ kind: 'user', text })).toBeLessThan(0.75 * long.limit);
  });
});

describe('a summary that goes wrong', () => {
  test.each([
    ['throws', () => Promise.reject(new Error('rate limit')), 'failed'],
    ['returns nothing', async () => ({ text: ' \n' }), 'failed'],
    ['runs on and on', async () => ({ text: 'word '.repeat(200_000) }), 'failed'],
    ['is cancelled', async (abort) => abort() ?? { text: 'Too late.' }, 'cancelled'],
  ])('leaves the history as it was when it %s', async (_how, summary, outcome) => {
    const chat = alone();
    await chat.rounds(22, PROSE);
    const controller = new AbortController();
    chat.summary = () => summary(() => controller.abort());
    const heard = [];
    chat.round(PROSE);
    await chat.send({ signal: controller.signal, onEvent: (event) => heard.push(event.outcome) });
    expect(heard).toEqual(['running', outcome]);
    expect(chat.state).toMatchObject({ steps: [], failures: Number(outcome === 'failed') });
    expect(chat.archives.size).toBe(0);
  });

  test('is tried three times in a row, and then not until a manual try', async () => {
    const chat = alone();
    chat.summary = async () => ({ text: '' });
    await chat.rounds(29, PROSE);
    expect(chat.state.events.map(({ outcome }) => outcome)).toEqual(['failed', 'failed', 'failed']);
    expect(chat.calls.flatMap(({ notices }) => notices)).toEqual([expect.stringContaining('3 attempts')]);
    expect((await chat.rounds(4, PROSE)).tokens).toBeLessThan(chat.limit);

    chat.summary = async () => ({ text: 'Goal: go on.' });
    chat.keep(await summarizeNow(chat.inputs()));
    expect((await chat.until('history', PROSE)).events).toMatchObject([{ trigger: 'automatic', outcome: 'done' }]);
  });
});

describe('after a summary', () => {
  async function summarized() {
    const chat = alone();
    await chat.until('history', { ...PROSE, thinking: 10 });
    await chat.rounds(2, PROSE);
    return chat;
  }

  test('the anchors from before it are gone', async () => {
    expect((await summarized()).anchors).toHaveLength(3);
  });

  test('it stays when the host renders the system prompt anew and drops thinking', async () => {
    const chat = await summarized();
    const system = { kind: 'system', id: 'other', text: chat.text(1500) };
    chat.entries = [system, ...chat.entries.slice(1).filter(({ kind }) => kind !== 'thinking')];
    const call = await chat.send();
    expect(hasSummary(call)).toBe(true);
    expect(call.estimate).toMatchObject({ basis: 'anchored', tokens: call.tokens });
  });

  test('it stays on a retry of the rounds that it kept, and goes on a restore to before them', async () => {
    const chat = await summarized();
    chat.entries = chat.entries.slice(0, -10);
    expect(hasSummary(await chat.send())).toBe(true);
    chat.entries = chat.entries.slice(0, 22);
    expect((await chat.send()).entries).toEqual(chat.entries);
  });

  test('it does not apply to a prefix that changed', async () => {
    const chat = await summarized();
    chat.entries[1] = { kind: 'user', id: 'edited', text: 'Another task.' };
    expect(hasSummary(await chat.send({ summarize: undefined }))).toBe(false);
  });

  test('an undo restores the whole thread, and the next call does not pay again', async () => {
    const chat = await summarized();
    expect(chat.keep(undoLast(chat.inputs())).anchors).toEqual([]);
    expect(chat.state.events).toMatchObject([{ kind: 'history', outcome: 'undone' }]);
    expect((await chat.rounds(1)).entries).toEqual(chat.entries);
    expect(undoLast(chat.inputs()).notices).toEqual(['There is no compaction to undo.']);
    expect((await chat.until('history', PROSE)).tokens).toBeLessThan(50_000);
  });
});
