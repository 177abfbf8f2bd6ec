import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resolveBudget } from '../../../src/engine/budget';
import { pressurePercent } from '../../../src/engine/reading';
import { read, reported, SEEDED } from './threads';

test('a 200,000 window with 16,000 max output leaves 174,000', () => {
  expect(resolveBudget({ session: { contextWindow: 200_000, maxOutput: 16_000 } })).toEqual({
    window: { tokens: 200_000, source: 'session' },
    outputReserve: { tokens: 16_000, source: 'session' },
    safetyReserve: { tokens: 10_000, source: 'default' },
    reservesShrunk: false,
    inputLimit: 174_000,
    cappedByHost: false,
  });
});

test("a catalogue's max output makes the number known, and reserves at most 16,000", () => {
  const reserve = (maxOutput) => resolveBudget({ catalogue: { contextWindow: 200_000, maxOutput } }).outputReserve;
  expect(reserve(128_000)).toEqual({ tokens: 16_000, source: 'catalogue' });
  expect(reserve(4096)).toEqual({ tokens: 4096, source: 'catalogue' });
  expect(reserve(undefined)).toEqual({ tokens: 16_000, source: 'default' });
});

test('the window comes from the user, then the session, then the agent, then the catalogue', () => {
  const sources = ['user', 'session', 'agent', 'catalogue'];
  for (const [i, source] of sources.entries()) {
    const inputs = Object.fromEntries(
      sources.slice(i).map((name, j) => [name, { contextWindow: 200_000 + j * 800_000 }]),
    );
    expect(resolveBudget(inputs).window).toEqual({ tokens: 200_000, source });
  }
  expect(resolveBudget({})).toBeUndefined();
});

test("a host's input limit already has the output taken off", () => {
  const budget = resolveBudget({
    session: { inputLimit: 60_000, maxOutput: 4000 },
    catalogue: { contextWindow: 1_000_000 },
  });
  expect([budget.window.tokens, budget.inputLimit]).toEqual([64_000, 50_000]);
});

test('219,313 reported on a model listed at 200k revises the window and calls it inferred', () => {
  const budget = resolveBudget({ catalogue: { contextWindow: 200_000 }, peakTokens: 219_313 });
  expect(budget.window).toEqual({ tokens: 400_000, source: 'inferred' });
});

test('a window that the user set is never revised', () => {
  const reading = read(reported([219_313]), { models: { 'unlisted-model': { contextWindow: 200_000 } } });
  expect(reading.budget.window).toEqual({ tokens: 200_000, source: 'user' });
  expect(pressurePercent(reading)).toBe(126);
});

test('with 1M set by the user and 110k in use, the display and the ladder use the same limit', () => {
  const reading = read(reported([110_000]), { models: { 'unlisted-model': { contextWindow: 1_000_000 } } });
  expect([reading.budget.inputLimit, pressurePercent(reading), reading.level]).toEqual([974_000, 11, 'calm']);
  expect(reading.ladder.rungs).toEqual({ evict: 487_000, truncate: 779_200, history: 847_380 });
});

test.each([
  [{ contextWindow: 16_384 }, 8192],
  [{ contextWindow: 524_288, maxOutput: 512_000 }, 262_144],
])('the reserves of %o shrink to half the window', (session, inputLimit) => {
  expect(resolveBudget({ session })).toMatchObject({ inputLimit, reservesShrunk: true });
});

test('for any inputs the limit is positive, within the host limit, and adds up with the reserves', () => {
  const tokens = fc.option(fc.integer({ min: 1, max: 3_000_000 }), { nil: undefined });
  const limits = fc.record({ contextWindow: tokens, maxOutput: tokens, inputLimit: tokens });
  const inputs = fc.record({ user: limits, session: limits, agent: limits, catalogue: limits, peakTokens: tokens });
  const property = fc.property(inputs, (given) => {
    const budget = resolveBudget(given);
    fc.pre(budget !== undefined);
    const { window, outputReserve, safetyReserve, inputLimit } = budget;
    const left = window.tokens - outputReserve.tokens - safetyReserve.tokens;
    expect(left).toBeGreaterThanOrEqual(window.tokens / 2);
    expect(Math.min(outputReserve.tokens, safetyReserve.tokens)).toBeGreaterThanOrEqual(0);
    expect(inputLimit).toBe(Math.min(left, given.session.inputLimit ?? left));
    expect(Number.isInteger(inputLimit) && inputLimit > 0).toBe(true);
    if (!['user', 'session'].includes(window.source))
      expect(window.tokens).toBeGreaterThanOrEqual(given.peakTokens ?? 0);
  });
  fc.assert(property, { ...SEEDED, numRuns: 2000 });
});
