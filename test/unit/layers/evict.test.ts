import { describe, expect, test } from 'vitest';
import { evictableTokens } from '../../../src/engine/layers/advice';
import { keeping, planEviction } from '../../../src/engine/layers/evict';
import { parseReference, recall } from '../../../src/engine/layers/recall';
import { evictNow } from '../../../src/engine/layers/run';
import { withText } from '../../../src/engine/layers/stubs';
import { targetOf } from '../../../src/engine/layers/target';
import { Chat, CLAUDE, startsWith } from './chat';

const plan = (chat, rules = {}) =>
  planEviction(chat.entries, {
    size: chat.size,
    tailTokens: 0,
    protectedTools: [],
    signedThinking: false,
    pointer: (_entry, ordinal) => `read out/${ordinal}.txt`,
    ...rules,
  });

describe('a stub', () => {
  test('says what it was and how to get it back', () => {
    const chat = new Chat();
    const call = chat.call('Bash', { command: 'npm test' });
    chat.add('result', 'x'.repeat(4000), { callId: call.callId, failed: true, images: [{ width: 9, height: 9 }] });
    chat.round();
    expect(plan(chat).items[0].stub).toBe('[evicted: Bash npm test, 4000 chars, 1 image, failed; read out/1.txt]');
  });

  test('keeps the keys and types of JSON arguments, and leaves free text as text', () => {
    const chat = new Chat();
    const edits = Array.from({ length: 9 }, () => ({ from: 'a'.repeat(500), to: 'b'.repeat(500) }));
    chat.answer(chat.call('MultiEdit', { file_path: 'a.ts', all: true, edits }), 5);
    const patch = `*** Begin Patch\n*** Add File: b.ts\n${'+x\n'.repeat(400)}`;
    chat.answer(chat.add('call', patch, { tool: 'apply_patch', callId: 'p' }), 5);
    chat.round();
    const [json, text] = plan(chat).items.map(({ stub }) => stub);
    expect(JSON.parse(json)).toEqual({
      file_path: 'a.ts',
      all: true,
      edits: [{ from: expect.stringMatching(/^\[evicted: \d+ chars; read out\/1.txt\]$/), to: '[evicted]' }],
    });
    expect(text).toBe('[evicted: apply_patch b.ts, 1235 chars; read out/2.txt]');
  });

  test('for a command keeps its start, and gives up the options that it ran with', () => {
    const chat = new Chat();
    const options = {
      workdir: '/home/someone/projects/shop/packages/api',
      yield_time_ms: 1000,
      max_output_tokens: 900,
    };
    chat.answer(chat.call('exec_command', { cmd: 'git diff --stat', ...options }), 5);
    chat.round();
    expect(JSON.parse(plan(chat).items[0].stub)).toEqual({
      cmd: '[evicted: 123 chars; read out/1.txt] git diff --stat',
    });
  });

  test.each([
    [{ file_path: 'C:\\shop\\packages\\api\\src\\orders.ts' }, 'orders.ts'],
    [{ command: "sed -n '1,90p' packages/api/src/orders.ts" }, 'orders.ts'],
    [{ command: 'cd "/home/some one/shop" && git log --oneline --graph' }, 'git log…'],
    [{ url: 'https://example.com/a/very/long/address' }, 'https://example.com/a/very/long…'],
  ])('for the result of %j names %s', (input, label) => {
    const chat = new Chat();
    chat.answer(chat.call('tool', input), 500);
    chat.round();
    expect(plan(chat).items[0].stub).toContain(`tool ${label}, `);
  });

  test('for a command that has a description keeps that, and not its start', () => {
    const chat = new Chat();
    const command = `cd /shop && git commit -m "${chat.text(200)}"`;
    chat.answer(chat.call('Bash', { command, description: 'Commit' }), 5);
    chat.answer(chat.call('Bash', { command }), 5);
    chat.round();
    const [described, bare] = plan(chat).items.map(({ stub }) => stub);
    expect(JSON.parse(described)).toEqual({ command: expect.stringMatching(/\]$/), description: 'Commit' });
    expect(targetOf({ tool: 'Bash', text: described }).label).toBe('Commit');
    expect(JSON.parse(bare).command).toContain('] git commit -m');
  });

  test('is never longer than what it stands for, however large that was measured', () => {
    const chat = new Chat();
    chat.answer(chat.call('Bash', { command: 'c'.repeat(90), description: 'd'.repeat(40) }), 5);
    chat.round();
    const size = (entry) => chat.size(entry) * (chat.entries.includes(entry) ? 2 : 1);
    expect(plan(chat, { size }).items).toEqual([]);
  });

  test("never stands for the user's answers to the agent's questions", () => {
    const chat = new Chat();
    for (const tool of ['vscode_askQuestions', 'AskUserQuestion']) chat.round({ tool, results: [900] });
    chat.round();
    expect(plan(chat).items).toEqual([]);
  });

  test('stands for the lines of a changed file that the agent attached, and not for attached instructions', () => {
    const chat = new Chat();
    const { text } = chat.add('injected', `/shop/a.ts\n${'1\tlet a;\n'.repeat(90)}`);
    chat.add('injected', `/shop/AGENTS.md\n${chat.text(900)}`);
    chat.round();
    expect(plan(chat).items).toMatchObject([
      { tool: 'Read', stub: `/shop/a.ts\n[evicted: ${text.length} chars; read out/1.txt]` },
    ]);
  });

  test("stands for a background task's report unless its tool is protected, and never for instructions", () => {
    const chat = new Chat();
    const call = chat.call('Agent', { description: 'Review' });
    chat.answer(call, 5);
    const start = `<task-notification><tool-use-id>${call.callId}</tool-use-id><result>`;
    const { text } = chat.add('injected', `${start}${chat.text(900)}</result></task-notification>`);
    chat.add('injected', `Follow this skill: ${chat.text(900)}`);
    chat.add('user', text);
    chat.round();
    expect(plan(chat).items.map(({ tool, stub }) => [tool, stub])).toEqual([
      ['Agent', `${start}[evicted: ${text.length} chars; read out/1.txt]</result></task-notification>`],
    ]);
    expect(plan(chat, { protectedTools: ['Agent'] }).items).toEqual([]);
  });

  test('leaves the JSON around a report valid, whatever its pointer holds', () => {
    const chat = new Chat();
    const json = JSON.stringify({ agent_path: 'a', status: { completed: chat.text(900) } });
    chat.add('injected', `<subagent_notification>\n${json}\n</subagent_notification>`);
    chat.round();
    const [{ stub }] = plan(chat, { pointer: () => 'read C:\\out' }).items;
    expect(JSON.parse(stub.split('\n')[1]).status.completed).toMatch(/^\[evicted: \d+ chars; read C:\\out\]$/);
  });

  test('is not evicted again, however long its pointer', () => {
    const chat = new Chat();
    chat.round({ written: 500 });
    chat.round();
    const { items } = plan(chat, { pointer: () => 'p'.repeat(600) });
    for (const { index, entry, stub } of items) chat.entries[index] = withText(entry, stub);
    expect(items).toHaveLength(2);
    expect(plan(chat).items).toEqual([]);
  });
});

describe('a plan', () => {
  test('lists the largest first, and leaves the newest tokens whole with thinking not counted', () => {
    const chat = new Chat({ model: CLAUDE });
    const [small, large] = [1000, 3000, 6000, 6000].flatMap((n) => chat.round({ results: [n], thinking: 9000 }));
    const { items, thinking } = plan(chat, { tailTokens: 10_000, signedThinking: true });
    expect(items.map(({ entry }) => entry)).toEqual([large, small]);
    expect(thinking).toHaveLength(4);
  });

  test('frees less by the size of an item that is kept', () => {
    const chat = new Chat();
    const [first] = chat.round({ results: [5000] });
    chat.round({ prose: 2000 });
    chat.round();
    const all = plan(chat);
    const rest = keeping(all, ({ entry }) => entry === first);
    expect(all.freedTokens - rest.freedTokens).toBeCloseTo(5000, -3);
  });

  test('calls a read superseded only after a later read that covers it', () => {
    const chat = new Chat();
    const read = (input, more) => chat.answer(chat.call('Read', input), 500, more);
    const stale = [read({ file_path: 'a', offset: 1 }), read({ file_path: 'b', offset: 1 })];
    read({ file_path: 'c' });
    read({ file_path: 'd' });
    read({ file_path: 'a' });
    read({ file_path: 'b', offset: 1 });
    read({ file_path: 'c', offset: 9 });
    read({ file_path: 'd' }, { failed: true });
    const superseded = plan(chat).items.filter((item) => item.superseded);
    expect(new Set(superseded.map(({ entry }) => entry))).toEqual(new Set(stale));
  });
});

describe('a batch', () => {
  test('fires at its rung, and between batches the prefix is identical as 20 results arrive one by one', async () => {
    const chat = new Chat();
    const batch = await chat.until('evict', { results: [2000] });
    expect(chat.calls.at(-2).tokens).toBeLessThan(87_000);
    expect(batch.events).toMatchObject([{ by: 'manometer', trigger: 'automatic', thresholdTokens: 87_000 }]);
    for (let i = 0; i < 20; i++) {
      const previous = chat.calls.at(-1);
      const call = await chat.rounds(1, { results: [2000] });
      expect(startsWith(call.entries, previous.entries)).toBe(true);
      expect(call.state).toBe(chat.state);
    }
    expect(chat.state.events).toMatchObject([{ after: batch.tokens, measured: true }]);
  });

  test('waits until it frees enough to pay for the cache', async () => {
    const chat = new Chat();
    chat.round({ prose: 70_000 });
    const { events } = await chat.until('evict');
    expect(events[0].before - events[0].after).toBeGreaterThanOrEqual(20_000);
    expect(events[0].before).toBeGreaterThan(115_000);
  });

  test('waits one call, and no more, for results that are far more than the protected tail', async () => {
    const chat = new Chat();
    while ((await chat.rounds(1, { results: [4000] })).tokens < 75_000);
    const calls = [await chat.rounds(1, { results: [18_000] }), await chat.rounds(1, { results: [18_000] })];
    expect(calls[0].tokens).toBeGreaterThan(87_000);
    expect(calls.map(({ events }) => events.map(({ kind }) => kind))).toEqual([[], ['evict']]);
  });

  test('does not rewrite a long prefix for the sake of one small result', async () => {
    const chat = new Chat();
    const [small] = chat.round({ results: [100] });
    chat.round({ results: [], prose: 20_000 });
    const [large] = chat.round({ results: [4000] });
    const { entries } = await chat.until('evict', { results: [4000] });
    expect([small, large].map((entry) => entries.includes(entry))).toEqual([true, false]);
  });

  test('takes superseded reads alone where they are enough', async () => {
    const chat = new Chat();
    const [current] = chat.round({ results: [5000], path: 'current.ts' });
    const { entries } = await chat.until('evict', { results: [5000], path: 'again.ts' });
    expect(entries).toContain(current);
  });

  test('keeps just the end of a large result that reaches into the protected tail, and evicts that later', async () => {
    const chat = new Chat();
    const [large] = chat.round({ results: [30_000] });
    chat.round({ results: [8000] });
    const sent = () => chat.keep(evictNow(chat.inputs())).request.find(({ stored }) => stored === large).entry;
    const split = sent();
    expect(large.text.endsWith(split.text.slice(split.text.indexOf('\n') + 1))).toBe(true);
    expect(chat.size(split)).toBeCloseTo(2000, -3);
    chat.round({ results: [8000] });
    const { text } = sent();
    expect(text).toContain(`${large.text.length} chars`);
    expect(chat.recall(text)).toBe(large.text);
  });

  test('removes signed and redacted thinking whole, from the tail too, and keeps what comes later', async () => {
    const chat = new Chat({ model: CLAUDE });
    chat.add('thinking', '', { hiddenTokens: 400 });
    const batch = await chat.until('evict', { results: [4000], thinking: 300 });
    const thinking = (entries) => entries.filter(({ kind }) => kind === 'thinking');
    expect(thinking(batch.entries)).toEqual([]);
    expect(thinking(batch.archives[0].entries)).toEqual(thinking(chat.entries));
    const next = await chat.rounds(1, { thinking: 300 });
    expect(thinking(next.entries)).toEqual(thinking(chat.entries).slice(-1));
  });

  test('ceases to apply when layer 1 is switched off', async () => {
    const chat = new Chat();
    await chat.until('evict', { results: [4000] });
    chat.settings = { ...chat.settings, layer1Enabled: false };
    expect((await chat.send()).entries).toEqual(chat.entries);
    expect(evictNow(chat.inputs()).notices).toEqual(['Layer 1 is off.']);
  });

  test('says so when there is nothing to gain', () => {
    const chat = new Chat();
    chat.round();
    expect(evictNow(chat.inputs())).toMatchObject({ events: [], notices: ['There is nothing to evict.'] });
  });
});

test('advice is what an eviction would free, by the share that the anchors give each entry', () => {
  const chat = new Chat();
  for (let i = 0; i < 30; i++) chat.round({ results: [2000], prose: 1000 });
  const advice = (entries, stretch = 1) => {
    const apportioned = entries.map((entry) => ({ entry, tokens: stretch * chat.size(entry) }));
    return evictableTokens({ entries, model: chat.model }, apportioned, chat.settings);
  };
  const { before, after } = evictNow(chat.inputs()).events[0];
  expect(advice(chat.entries) / (before - after)).toBeCloseTo(1, 1);
  expect(advice(chat.entries, 2)).toBeGreaterThan(2 * advice(chat.entries));
  const report = { kind: 'injected', id: 'r', text: `<task-notification><result>${chat.text(9000)}</result>` };
  expect(advice(chat.entries.toSpliced(2, 0, report))).toBe(advice(chat.entries));
  const file = { kind: 'injected', id: 'f', attached: 'file', text: chat.text(9000) };
  for (const attached of [file, { ...report, attached: 'report' }])
    expect(advice(chat.entries.toSpliced(2, 0, attached)) - advice(chat.entries)).toBeCloseTo(9000, -3);
  expect(advice(chat.entries.slice(0, 5))).toBe(0);
});

test.each([
  ['Read', { file_path: '/a/b.ts' }, { label: '/a/b.ts', path: '/a/b.ts', isRead: true, isPartial: false }],
  ['read_file', { filePath: 'b.ts', startLine: 1 }, { path: 'b.ts', isRead: true, isPartial: true }],
  ['Edit', { file_path: 'b.ts' }, { path: 'b.ts', isRead: false }],
  ['Grep', { pattern: 'TODO', path: 'src' }, { label: 'TODO', isRead: false }],
  ['exec_command', { cmd: "sed -n '1,9p' b.ts" }, { path: 'b.ts', isRead: true, isPartial: true }],
  ['shell', { command: ['bash', '-lc', 'cat b.ts'] }, { label: 'cat b.ts', path: 'b.ts', isRead: true }],
  ['Bash', { command: 'cat a > b\n\u001b[2Jls' }, { label: 'cat a > b [2Jls', isRead: false }],
  ['Bash', { command: '[evicted: 170 chars; manometer_recall 0.4] make all' }, { label: 'make all' }],
  ['odd', { path: 7 }, { label: '', isRead: false }],
])('the target of %s with %j is named', (tool, input, target) => {
  expect(targetOf({ tool, text: JSON.stringify(input) })).toMatchObject(target);
});

describe('recall', () => {
  const text = `${'x'.repeat(7499)}😀${'y'.repeat(9000)}`;
  const archive = { entries: [{ kind: 'result', id: 'r', callId: 'c', text }] };

  test('gives well-formed pages that add up to the whole', () => {
    const pages = [1, 2, 3].map((page) => recall(archive, 1, page).text);
    expect(pages.join('')).toBe(text);
    expect(pages.every((page) => page.isWellFormed())).toBe(true);
  });

  test('says what is wrong with a page or an entry that does not exist', () => {
    for (const page of [0, 4, 1.5]) expect(() => recall(archive, 1, page)).toThrow('The pages are 1 to 3.');
    for (const ordinal of [0, 2]) expect(() => recall(archive, ordinal)).toThrow('Nothing is stored');
  });

  test('takes only references, and so no path', () => {
    expect(parseReference(' ab12-3.14 ')).toEqual({ scope: 'ab12', eventId: '3', ordinal: 14 });
    for (const other of ['', '../3', '3.', 'a/b-3']) expect(parseReference(other)).toBeUndefined();
  });
});
