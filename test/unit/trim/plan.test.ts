import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { figuresOf } from '../../../src/trim/preview';
import { jsonl, readSession } from '../support';
import { claudeLog, codexLog, output } from './logs';
import { install, plan, readBack, trim } from './support';

const choiceOf = ({ copyId }, items) => ({ choice: { copyId, itemIds: items.map(({ id }) => id) } });
const resultsOf = ({ file }) => readSession(file).thread.entries.filter(({ kind }) => kind === 'result');

test.each([
  ['Claude Code', claudeLog],
  ['Codex', codexLog],
])("a %s copy reads as the preview said, with the user's choice and its own event", async (_agent, newLog) => {
  const session = install(newLog().rounds(14));
  const { preview } = plan(session);
  const going = preview.items.slice(2);
  const { before, after } = figuresOf(preview, going);
  const copy = await trim(session, choiceOf(preview, going));
  const { reading, title, id } = readSession(copy.file);
  expect(after).toBeGreaterThan(figuresOf(preview).after + 3000);
  expect(reading).toMatchObject({ tokens: after, basis: 'estimated' });
  expect(reading.events).toMatchObject([{ kind: 'evict', by: 'manometer', trigger: 'manual', before, after }]);
  expect([id, title]).toEqual([preview.copyId, copy.title]);
  expect(resultsOf(copy).filter(({ text }) => text.startsWith('[evicted'))).toHaveLength(going.length);
});

test('the preview lists the largest first, and the cache is rewritten from the first item that goes', () => {
  const { preview } = plan(
    install(
      codexLog()
        .round({ content: output('half').slice(0, 3000) })
        .rounds(10),
    ),
  );
  const sizes = preview.items.map(({ tokens }) => tokens);
  expect(sizes).toEqual(sizes.toSorted((a, b) => b - a));
  const newest = preview.items.toSorted((a, b) => b.offsetTokens - a.offsetTokens)[0];
  expect(figuresOf(preview, [newest]).rewrittenTokens).toBeGreaterThan(10_000);
  expect(figuresOf(preview, [newest]).rewrittenTokens).toBeLessThan(13_000);
  // All that comes before the first result is the first prompt and its answer.
  expect(figuresOf(preview).after - figuresOf(preview).rewrittenTokens).toBeCloseTo(9040, -2);
});

test('rows written after the preview are in the copy, and nothing goes that the preview did not list', async () => {
  const log = claudeLog().rounds(9);
  const session = install(log);
  const { preview } = plan(session);
  const known = log.rows.length;
  const added = jsonl(log.rounds(7).rows.slice(known));
  appendFileSync(session.file, added.slice(0, -500));
  const copy = await trim(session, choiceOf(preview, preview.items));
  const results = resultsOf(copy);
  expect(results).toHaveLength(15);
  expect(results.filter(({ text }) => text.startsWith('[evicted'))).toHaveLength(preview.items.length);
  expect(copy.text).not.toContain('Thought');
});

test('a trim of a trim leaves the earlier stubs as they are, and at once has nothing more to take', async () => {
  const log = claudeLog().rounds(10);
  const first = await trim(install(log));
  expect(plan(first).preview).toMatchObject({ before: first.after, items: [], thinking: undefined });
  const known = log.rows.length;
  appendFileSync(first.file, jsonl(log.rounds(8).rows.slice(known)));
  const second = await trim(first);
  expect(resultsOf(second)[0].text).toBe(resultsOf(first)[0].text);
  expect([0, 9].map((n) => readBack(resultsOf(second)[n].text))).toEqual([output('out1'), output('out10')]);
  expect(second.title.match(/Trimmed/g)).toHaveLength(1);
});
