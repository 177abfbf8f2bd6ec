import type { Budget } from './budget';
import { SETTING_NAMES, type Settings } from './settings';

export type Rung = 'evict' | 'truncate' | 'history';
export type Layer1State = 'on' | 'off' | 'unconfigured';

export interface Ladder {
  readonly layer1: Layer1State;
  /** In tokens. The first two are absent unless layer 1 is on, and all are absent without a budget. */
  readonly rungs: Readonly<Partial<Record<Rung, number>>>;
}

export interface RungFractions {
  readonly fractions: Readonly<Partial<Record<Rung, number>>>;
  /** Names the setting that made the defaults apply. */
  readonly problem?: string;
}

export const RUNGS: readonly Rung[] = ['evict', 'truncate', 'history'];

const BOTH_LAYERS = { evict: 0.5, truncate: 0.8, history: 0.87 };
const HISTORY_ALONE = { history: 0.75 };
const SETTING_OF = { evict: 'evictAt', truncate: 'truncateAt', history: 'summarizeAt' } as const;

export function rungFractions(settings: Settings, layer1On: boolean): RungFractions {
  const defaults: RungFractions['fractions'] = layer1On ? BOTH_LAYERS : HISTORY_ALONE;
  const fractions: Partial<Record<Rung, number>> = {};
  let below: { name: string; fraction: number } | undefined;
  for (const rung of RUNGS) {
    const fallback = defaults[rung];
    if (fallback === undefined) continue;
    const name = SETTING_NAMES[SETTING_OF[rung]];
    const fraction = settings[SETTING_OF[rung]] ?? fallback;
    const refuse = (wanted: string): RungFractions => ({
      fractions: defaults,
      problem: `${name} is ${fraction}, but must be ${wanted}. The default rungs apply.`,
    });
    if (!(fraction > 0 && fraction < 1)) return refuse('between 0 and 1');
    if (below && fraction <= below.fraction) return refuse(`above ${below.name} (${below.fraction})`);
    fractions[rung] = fraction;
    below = { name, fraction };
  }
  return { fractions };
}

export function resolveLadder(settings: Settings, budget: Budget | undefined): Ladder {
  const configured = budget !== undefined && budget.outputReserve.source !== 'default';
  const layer1 = !settings.layer1Enabled ? 'off' : configured ? 'on' : 'unconfigured';
  const { fractions } = rungFractions(settings, layer1 === 'on');
  const rungs: Partial<Record<Rung, number>> = {};
  for (const rung of RUNGS) {
    const fraction = fractions[rung];
    if (budget && fraction) rungs[rung] = Math.round(budget.inputLimit * fraction);
  }
  return { layer1, rungs };
}
