import { expect, test } from 'vitest';
import { createAlarm } from '../../../src/engine/alarm';
import { savedPercent } from '../../../src/engine/events';
import { oneLine, parseTokens, shortPressure, shortTokens } from '../../../src/engine/format';
import { inFamilyOrder } from '../../../src/engine/session';
import { call, read, reported } from './threads';

const SUMMARY = { id: 'summary', kind: 'summary', text: 'What happened so far.' };
const compactsAt = (tokens) => ({ compactsAt: () => ({ tokens, source: 'agent' }) });

test('saved percent is the amount removed', () => {
  expect(savedPercent({ before: 100_000, after: 25_000 })).toBe(75);
  expect(savedPercent({ before: 20_000, after: 25_000 })).toBe(0);
  expect(savedPercent({ before: 0, after: 0 })).toBe(0);
});

test('"after" is an estimate with the overhead until the next anchor, and then the measured figure', () => {
  const thread = reported([20_000, 150_000]);
  thread.compact({ trigger: 'manual' }, [SUMMARY]);
  const pending = read(thread);
  expect(shortPressure(pending)).toBe('~20k / 174k (11%)');
  expect(pending.events).toMatchObject([{ before: 150_000, after: pending.tokens, measured: false }]);

  call(thread, 25_000);
  call(thread, 26_000);
  expect(read(thread).events).toMatchObject([{ before: 150_000, after: 25_000, measured: true, inferred: false }]);
});

test('only an unexplained fall of over 20% is an inferred event', () => {
  expect(read(reported([100_000, 80_000])).events).toEqual([]);
  expect(read(reported([903_000, 275_000])).events).toMatchObject([
    { inferred: true, before: 903_000, after: 275_000 },
  ]);
});

test.each([
  [139_199, 'calm'],
  [139_200, 'warning'],
  [151_380, 'critical'],
])('%i of 174,000 is %s', (tokens, level) => {
  expect(read(reported([tokens])).level).toBe(level);
});

test("the level and the forecast follow the agent's own compaction when that comes first", () => {
  const thread = reported([80_000, 85_000, 90_000, 95_000]);
  expect(read(thread)).toMatchObject({ level: 'calm', forecast: { callsLeft: 15 } });
  expect(read(thread, {}, compactsAt(100_000))).toMatchObject({ level: 'critical', forecast: { callsLeft: 1 } });
  expect(read(thread, {}, compactsAt(190_000)).forecast.callsLeft).toBe(15);
});

test('the forecast is hidden with too few calls, without growth, and just after a compaction', () => {
  expect(read(reported([20_000, 30_000, 40_000])).forecast).toBeUndefined();
  expect(read(reported([20_000, 20_000, 20_000, 20_000])).forecast).toBeUndefined();
  const thread = reported([20_000, 60_000, 100_000, 140_000]);
  thread.compact({}, [SUMMARY]);
  call(thread, 25_000);
  expect(read(thread).forecast).toBeUndefined();
});

test('the alarm rings once for each crossing, and never for an old session or a sub-agent', () => {
  const isDue = createAlarm(1000);
  const thread = reported([100_000]);
  const session = (changes) => ({ key: 'a', mode: 'watched', updatedAt: 2000, reading: read(thread), ...changes });
  const after = (tokens) => {
    call(thread, tokens);
    return isDue(session());
  };
  expect([140_000, 152_000, 151_000, 160_000].map(after)).toEqual([false, true, false, false]);
  expect(isDue(session({ key: 'old', updatedAt: 500 }))).toBe(false);
  expect(isDue(session({ key: 'old' }))).toBe(false);
  expect(isDue(session({ key: 'child', parentId: 'a' }))).toBe(false);
  expect(isDue(session({ key: 'touched', lastUserAt: 500 }))).toBe(false);
  expect(isDue(session({ key: 'resumed', lastUserAt: 1500 }))).toBe(true);
  thread.compact({}, [SUMMARY]);
  expect([30_000, 155_000].map(after)).toEqual([false, true]);
  thread.compact({}, [SUMMARY]);
  expect(after(153_000)).toBe(false);
});

test('sub-agents follow their parent, and one without a parent is still listed', () => {
  const session = (id, parentId) => ({ key: `x:${id}`, agent: 'x', id, parentId });
  const sessions = [session('c', 'b'), session('lost', 'gone'), session('a'), session('b'), session('d', 'a')];
  expect(inFamilyOrder(sessions).map(({ id }) => id)).toEqual(['a', 'd', 'b', 'c', 'lost']);
});

test('token counts are written short, and read in their usual spellings', () => {
  expect([950, 18_149, 174_000, 999_700, 1_048_576].map(shortTokens)).toEqual(['950', '18.1k', '174k', '1M', '1.05M']);
  for (const input of ['200000', ' 200,000 ', '200k', '0.2M', '200 000']) expect(parseTokens(input)).toBe(200_000);
  for (const input of ['', '0', '-5', '200.000', '2,00', '1e5', 'many']) expect(parseTokens(input)).toBeUndefined();
});

test('a label is one line of well-formed text without escapes', () => {
  expect(oneLine('\n a\r\n\u001b[31mb\u009b\u202e c ')).toBe('a [31mb c');
  expect(oneLine('😀😀😀', 4)).toBe('😀…');
});
