import path from 'node:path';
import { expect, test } from 'vitest';
import { claudeSession, working } from '../../monitor/sessions.mjs';
import { cli, scratch, write } from '../support';
import { codexLog } from '../trim/logs';

test('replay --ladder gives each call what a managed session would have sent, and how much of it was cached', () => {
  const home = scratch();
  const session = claudeSession({ home, cwd: home });
  const round = working(session);
  for (let i = 0; i < 45; i++) round();
  const flags = ['--json', '--ladder', '--context-window', '200000', '--max-output', '16000'];
  const [{ calls }] = cli(['replay', session.file, ...flags], { home }).json;

  const batch = calls.findIndex(({ reported }) => reported >= 87_000);
  expect(calls.map(({ actions }) => actions)).toEqual(calls.map((_, i) => (i === batch ? ['evict'] : undefined)));
  expect(calls.slice(0, batch).map(({ projected }) => projected)).toEqual(
    calls.slice(0, batch).map(({ reported }) => reported),
  );
  expect(calls[batch].projected).toBeLessThan(40_000);
  expect(calls[batch].reused).toBeCloseTo(20_000, -4);
  for (const [i, { reused }] of calls.entries()) if (i !== batch) expect(reused).toBe(calls[i - 1]?.projected ?? 0);
});

test('a call that could not have been made to fit is listed as refused, and the replay goes on', () => {
  const home = scratch();
  const session = claudeSession({ home, cwd: home });
  for (const tokens of [20_000, 190_000, 21_000]) session.turn(tokens);
  const [{ calls }] = cli(['replay', session.file, '--json', '--ladder', '--context-window', '200000'], { home }).json;
  expect(calls.map(({ projected, refused }) => [projected, refused])).toEqual([
    [20_000, undefined],
    [190_000, true],
    [21_000, undefined],
  ]);
});

test('encrypted reasoning stays in the request, and is not freed with the results beside it', () => {
  const home = scratch();
  const { rows } = codexLog().rounds(30);
  const usages = rows.flatMap(({ payload }) => payload.info?.last_token_usage ?? []);
  for (const [i, usage] of usages.entries()) {
    Object.assign(usage, { output_tokens: 1040, reasoning_output_tokens: 1000 }).input_tokens += 1000 * i;
  }
  const file = write(path.join(home, 'rollout.jsonl'), rows);
  const [{ calls }] = cli(['replay', file, '--json', '--ladder', '--context-window', '200000'], { home }).json;
  const batch = calls.findIndex(({ actions }) => actions);
  expect(calls[batch].projected).toBeGreaterThan(9000 + 1000 * batch + 6000);
});
