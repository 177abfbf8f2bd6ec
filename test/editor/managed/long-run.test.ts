import { readFile } from 'node:fs/promises';
import { expect, test, vi } from 'vitest';
import type { ModelRequest, Reply } from '../../model/server';
import { countText } from '../../model/tokens';
import { eventually, isSummaryRequest, useEditor } from '../harness';
import { files, fileText, gauge, INPUT_LIMIT, isOurSummary, MODEL, manageModel, read, say, textOf } from './support';

const TURNS = 6;
const ROUNDS_PER_TURN = 25;
const RULE = 'Never touch the folder legacy/, whatever comes later.';
/** How far the status bar may be from the server: where much was cut or nothing is anchored yet, and otherwise. */
const TOLERANCE = { estimated: 0.12, anchored: 0.015 };

const editor = useEditor({ files: files(TURNS * ROUNDS_PER_TURN), models: [MODEL] });

/** Prose cannot be evicted, so it is what brings on the higher rungs. */
const notes = (n: number) =>
  Array.from(
    { length: 18 },
    (_, i) => `Finding ${i} about module ${n}: the caller checks its input before the loop.`,
  ).join(' ');

const calls: { request: ModelRequest; shown: number }[] = [];
let historyTokens = 0;

/** The status bar is drawn a moment after the request has left, and may show the last call's figure until then. */
async function shownFor({ promptTokens }: ModelRequest) {
  const hasGrown = promptTokens > (calls.at(-1)?.request.promptTokens ?? promptTokens);
  const tolerance = hasGrown ? TOLERANCE.anchored : TOLERANCE.estimated;
  const agreeing = async () => {
    const { tokens, limit } = await gauge(editor);
    expect(limit).toBe(INPUT_LIMIT);
    expect(Math.abs(tokens / promptTokens - 1)).toBeLessThan(tolerance);
    expect(tokens).not.toBe(calls.at(-1)?.shown);
    return tokens;
  };
  return vi.waitFor(agreeing, { timeout: 15_000, interval: 10 }).catch(() => Number.NaN);
}

function scripted(answer: (request: ModelRequest) => Reply) {
  editor.model.script = async (request) => {
    if (isOurSummary(request)) return { text: `Goal: review the modules.\n${notes(0)}` };
    // Drawing the answers would take most of the time.
    if (request.round === 0) await editor.command('workbench.action.closeAuxiliaryBar');
    calls.push({ request, shown: await shownFor(request) });
    return answer(request);
  };
}

async function storedEvents() {
  const [file] = (await editor.storedFiles('state.json')).filter((path) => path.includes('managed'));
  return JSON.parse(await readFile(file, 'utf8')).data.ladder.events;
}

test('150 tool rounds fit a window of 64,000 tokens, across a reload', { timeout: 15 * 60_000 }, async () => {
  await manageModel(editor);
  let round = 0;
  for (let turn = 1; turn <= TURNS; turn++) {
    scripted(() => {
      if (round === turn * ROUNDS_PER_TURN) return { text: `Part ${turn} is done.` };
      historyTokens += countText(notes(round)) + countText(fileText(round));
      return { text: notes(round), ...read(editor, round++) };
    });
    const { metadata } = await say(editor, turn === 1 ? `Review every module. ${RULE}` : `Go on with part ${turn}.`);
    if (turn !== TURNS / 2) continue;
    // VS Code loses the tool rounds of a turn that it has not saved yet.
    const saved = async () => {
      const file = (await editor.storedFiles(`${metadata.sessionId}.jsonl`)).find((path) =>
        path.includes('chatSessions'),
      );
      return (await readFile(file, 'utf8')).split('"toolCallRounds"').length - 1;
    };
    await eventually(saved).toBeGreaterThanOrEqual(turn);
    const before = await gauge(editor);
    await editor.reload();
    await eventually(() => gauge(editor)).toEqual(before);
    await eventually(() => editor.models('manometer')).toHaveLength(1);
  }

  expect(calls).toHaveLength(TURNS * (ROUNDS_PER_TURN + 1));
  expect(editor.model.requests.flatMap(({ error }) => error ?? [])).toEqual([]);
  expect(Math.max(...editor.model.requests.map(({ promptTokens }) => promptTokens))).toBeLessThan(INPUT_LIMIT);
  expect(textOf(calls.at(-1).request)).toContain(`Review every module. ${RULE}`);
  expect(await editor.log()).not.toContain('no longer apply');
  await editor.command('workbench.action.chat.open');
  await editor.openTooltip();
  await editor.screenshot('managed-long-run');
});

test('the status bar agreed with the server on each call, and the log has each report', async () => {
  expect(calls.flatMap(({ shown }, index) => (Number.isNaN(shown) ? [index] : []))).toEqual([]);
  const logged = async () =>
    [...(await editor.log()).matchAll(/reported (\d+) prompt and/g)].map((match) => Number(match[1]));
  await eventually(logged).toEqual(calls.map(({ request }) => request.promptTokens));
  expect(await editor.tooltipText()).toContain(`Anchor ${calls.at(-1).request.promptTokens.toLocaleString('en-US')}`);
  expect(await editor.log()).not.toMatch(/legacy|Finding|combine/);
});

test('eviction, truncation and history fired, first in that order, and none on two calls in a row', async () => {
  const events = await storedEvents();
  expect([...new Set(events.map(({ kind }) => kind))]).toEqual(['evict', 'truncate', 'history']);
  expect(events.filter(({ outcome }) => outcome !== 'done')).toEqual([]);
  const fired = new Set(events.map(({ kind, callIndex }) => `${kind} ${callIndex}`));
  expect(events.filter(({ kind, callIndex }) => fired.has(`${kind} ${callIndex + 1}`))).toEqual([]);
});

test('between two events of a turn, each request starts with the one before it', async () => {
  const changes = new Set((await storedEvents()).map(({ callIndex }) => callIndex));
  for (const [index, { request }] of calls.entries()) {
    if (index === 0 || changes.has(index)) continue;
    const earlier = calls[index - 1].request.messages;
    expect(request.messages.slice(0, earlier.length), `call ${index}`).toEqual(earlier);
  }
});

test('the agent recalls a result that was evicted before the reload, intact', async () => {
  const stubs = calls.flatMap(({ request }) => request.messages).filter(({ role }) => role === 'tool');
  const ref = stubs.map(({ text }) => /^\[evicted: .*f0\.ts.*manometer_recall (\S+)\]/.exec(text)?.[1]).find(Boolean);
  scripted(({ round }) =>
    round === 0 ? { toolCalls: [{ name: 'manometer_recall', input: { ref } }] } : { text: 'Seen.' },
  );
  await say(editor, 'What was in the first file?');
  expect(calls.at(-1).request.messages.at(-1)).toMatchObject({ role: 'tool', text: fileText(0) });
});

test('the panel shows the managed session', async () => {
  await editor.palette('Manometer: Show Panel');
  await (await editor.webview())
    .getByText(/managed/i)
    .first()
    .waitFor();
  await editor.screenshot('managed-panel');
});

test('back on the plain model with three times its window, the chat works and is watched again', async () => {
  expect(historyTokens).toBeGreaterThan(3 * 64_000);
  editor.model.requests.length = 0;
  editor.model.script = (request) => {
    if (isSummaryRequest(request)) return { text: '<summary>The modules were reviewed.</summary>' };
    return request.round === 0 ? read(editor, 1) : { text: 'Still here.' };
  };
  for (const words of ['Are you still there?', 'And now?']) {
    expect((await editor.chat(words)).errorDetails).toBeUndefined();
    expect(textOf(editor.model.requests.at(-1))).toContain(words);
  }
  expect(editor.model.requests.flatMap(({ error }) => error ?? [])).toEqual([]);
  await eventually(() => editor.tooltipText()).toContain('This session is watched');
});
