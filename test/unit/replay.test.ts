import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { claude, codex } from './agents/rows';
import { cli, fixture, scratch, write } from './support';

const text = (i) => `line ${i}: const value = compute(${i});\n`.repeat(10 + i);
const rounds = (round) => Array.from({ length: 25 }, (_, i) => round(20_000 + 400 * i, text(i)));

const LOGS = {
  'Claude Code': [[claude.user('hi')], ...rounds((n, t) => [claude.reply(n, { model: 'unlisted' }), claude.result(t)])],
  Codex: [[codex.meta(), ...codex.turn('hi')], ...rounds((n, t) => [codex.call(), codex.output(t), codex.count(n)])],
};

test.each(Object.entries(LOGS))('a %s log cut just before a call gives the figure that replay predicts', (_, steps) => {
  const dir = scratch();
  const cuts = steps.map((_, i) => write(path.join(dir, `${i}.jsonl`), steps.slice(0, i + 1).flat()));
  const [{ calls }] = cli(['replay', cuts.at(-1), '--json']).json;
  const statuses = cli(['status', ...cuts.slice(1, -1), '--json']).json;
  expect(calls.map(({ predicted }) => predicted)).toEqual([null, ...statuses.map(({ tokens }) => tokens)]);
  expect(calls.at(-1).reported).toBe(29_600);
});

test('summary calls are left out, and the calls after a compaction are marked', () => {
  const [{ calls }] = cli(['replay', fixture('codex/two-compactions.jsonl'), '--json']).json;
  expect(calls.map(({ reported }) => reported)).not.toContain(16_053);
  expect(calls.filter(({ after }) => after).map(({ reported }) => reported)).toEqual([11_049, 11_115]);
});

test('with --ladder each call keeps its own projection, also after a summary call', () => {
  const { meta, turn, call, answer, count, compacted } = codex;
  const rows = [
    meta(),
    ...turn('hi'),
    call(),
    count(9000),
    answer(),
    count(9200),
    compacted('Summary'),
    call(),
    count(9100),
  ];
  const [{ calls }] = cli(['replay', write(path.join(scratch(), 'log.jsonl'), rows), '--json', '--ladder']).json;
  expect(calls.map(({ reported, projected }) => [reported, projected])).toEqual([
    [9000, 9000],
    [9100, 9100],
  ]);
});

test('a chat that rewrites its newest turn lists each call once', () => {
  const file = fixture('vscode-chat/auto-compaction.jsonl');
  const twice = write(path.join(scratch(), 'chat.jsonl'), readFileSync(file, 'utf8').repeat(2));
  const [once, repeated] = cli(['replay', file, twice, '--json']).json;
  expect(once.calls.length).toBeGreaterThan(0);
  expect(repeated.calls).toEqual(once.calls);
});

test('replay for people is a table with the mean error', () => {
  const file = write(path.join(scratch(), 'log.jsonl'), [
    claude.user('hi'),
    claude.reply(20_000),
    claude.reply(20_130),
  ]);
  const { stdout } = cli(['replay', file]);
  expect(stdout).toMatch(/2 +20,130 +20,100 +-30\n/);
  expect(stdout).toContain('Mean error: 30 tokens over 1 call');
});
