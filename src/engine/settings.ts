import * as v from 'valibot';
import type { ModelLimits } from './budget';
import { modelKey } from './model-key';

/** The user's settings that move a figure. */
export interface Settings {
  readonly layer1Enabled: boolean;
  readonly evictAt?: number;
  readonly truncateAt?: number;
  readonly summarizeAt?: number;
  readonly protectedTools: readonly string[];
  readonly keepRecentTokens?: number;
  /** By model id. The key `*` stands for every model that has no entry. */
  readonly models: Readonly<Record<string, ModelLimits>>;
}

export const SETTING_NAMES = {
  layer1Enabled: 'manometer.contextCompaction.enabled',
  evictAt: 'manometer.contextCompaction.evictAt',
  truncateAt: 'manometer.contextCompaction.truncateAt',
  summarizeAt: 'manometer.historyCompaction.summarizeAt',
  protectedTools: 'manometer.contextCompaction.protectedTools',
  keepRecentTokens: 'manometer.historyCompaction.keepRecentTokens',
  models: 'manometer.models',
} as const satisfies Record<keyof Settings, string>;

export const DEFAULT_SETTINGS: Settings = { layer1Enabled: true, protectedTools: [], models: {} };

export interface ParsedSettings {
  readonly settings: Settings;
  /** One sentence for each setting that was wrong, and so has its default. */
  readonly problems: readonly string[];
}

export function parseSettings(read: (name: string) => unknown): ParsedSettings {
  const problems: string[] = [];
  function check<T>(name: string, value: unknown, schema: v.GenericSchema<unknown, T>, wanted: string): T | undefined {
    if (value === undefined || value === null) return undefined;
    const result = v.safeParse(schema, value);
    if (result.success) return result.output;
    problems.push(`${name} must be ${wanted}. The default applies.`);
    return undefined;
  }
  const setting = <T>(key: keyof Settings, schema: v.GenericSchema<unknown, T>, wanted: string): T | undefined =>
    check(SETTING_NAMES[key], read(SETTING_NAMES[key]), schema, wanted);

  const whole = (least: number): v.GenericSchema<unknown, number> => v.pipe(v.number(), v.integer(), v.minValue(least));
  const limits = v.object({ contextWindow: v.optional(whole(1)), maxOutput: v.optional(whole(1)) });
  const models = Object.entries(setting('models', v.record(v.string(), v.unknown()), 'an object') ?? {}).map(
    ([model, value]): [string, ModelLimits] => [
      model,
      check(`Each entry of ${SETTING_NAMES.models}`, value, limits, 'an object of positive whole numbers') ?? {},
    ],
  );
  const settings: Settings = {
    layer1Enabled: setting('layer1Enabled', v.boolean(), 'true or false') ?? DEFAULT_SETTINGS.layer1Enabled,
    evictAt: setting('evictAt', v.number(), 'a number'),
    truncateAt: setting('truncateAt', v.number(), 'a number'),
    summarizeAt: setting('summarizeAt', v.number(), 'a number'),
    protectedTools: setting('protectedTools', v.array(v.string()), 'a list of tool names') ?? [],
    keepRecentTokens: setting('keepRecentTokens', whole(0), 'a whole number'),
    models: Object.fromEntries(models),
  };
  return { settings, problems };
}

/** An entry counts for every spelling of its model's id, and the exact one wins. */
export function userLimits({ models }: Settings, model: string | undefined): ModelLimits | undefined {
  const ids = Object.keys(models);
  const id =
    ids.find((id) => id === model) ?? ids.find((id) => model !== undefined && modelKey(id) === modelKey(model));
  return models[id ?? '*'];
}
