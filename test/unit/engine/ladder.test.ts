import { expect, test } from 'vitest';
import { rungFractions } from '../../../src/engine/ladder';
import { DEFAULT_SETTINGS, parseSettings, SETTING_NAMES } from '../../../src/engine/settings';
import { read, reported } from './threads';

const DEFAULT_RUNGS = { evict: 87_000, truncate: 139_200, history: 151_380 };

test('the default rungs are 50%, 80% and 87% of the input limit', () => {
  expect(read(reported([])).ladder).toEqual({ layer1: 'on', rungs: DEFAULT_RUNGS });
});

test('with layer 1 off the history rung is at 75%', () => {
  expect(read(reported([]), { layer1Enabled: false }).ladder).toEqual({ layer1: 'off', rungs: { history: 130_500 } });
});

test('without a max output layer 1 is unconfigured, and the gauge works on the default reserve', () => {
  const { ladder, budget } = read(reported([], { stated: { contextWindow: 200_000 } }));
  expect(ladder).toEqual({ layer1: 'unconfigured', rungs: { history: 130_500 } });
  expect(budget.inputLimit).toBe(174_000);
});

test('without a window there are tokens but no rungs', () => {
  const reading = read(reported([500_000], { stated: {} }));
  expect(reading).toMatchObject({ tokens: 500_000, budget: undefined, level: 'calm' });
  expect(reading.ladder).toEqual({ layer1: 'unconfigured', rungs: {} });
});

test("the user's rungs apply when they are in order", () => {
  const { rungs } = read(reported([]), { evictAt: 0.25, truncateAt: 0.5, summarizeAt: 0.75 }).ladder;
  expect(rungs).toEqual({ evict: 43_500, truncate: 87_000, history: 130_500 });
});

test.each([
  [{ summarizeAt: 0.75 }, SETTING_NAMES.summarizeAt],
  [{ evictAt: 0.9 }, SETTING_NAMES.evictAt],
  [{ evictAt: 50 }, SETTING_NAMES.evictAt],
  [{ truncateAt: 0 }, SETTING_NAMES.truncateAt],
])('%o gets a message that names the setting, and the defaults apply', (settings, name) => {
  expect(rungFractions({ ...DEFAULT_SETTINGS, ...settings }, true).problem).toContain(name);
  expect(read(reported([]), settings).ladder.rungs).toEqual(DEFAULT_RUNGS);
});

test('a setting of the wrong type is named and has its default, and the others stand', () => {
  const given = {
    [SETTING_NAMES.evictAt]: '40%',
    [SETTING_NAMES.truncateAt]: 0.7,
    [SETTING_NAMES.summarizeAt]: null,
    [SETTING_NAMES.models]: { good: { contextWindow: 64_000 }, bad: { contextWindow: -1 } },
  };
  const { settings, problems } = parseSettings((name) => given[name]);
  expect(settings).toEqual({
    ...DEFAULT_SETTINGS,
    truncateAt: 0.7,
    models: { good: { contextWindow: 64_000 }, bad: {} },
  });
  expect(problems).toEqual([
    expect.stringContaining(SETTING_NAMES.models),
    expect.stringContaining(SETTING_NAMES.evictAt),
  ]);
});
