import path from 'node:path';
import { parse } from 'smol-toml';
import type { AgentRules, StatedLimits } from '../../engine/budget';
import type { Place } from '../agent';
import { amount, type Fields, fields, text } from '../narrow';
import { recentSettings } from '../recent-settings';
import { codexHome } from './home';

/** A log states this share of the window. */
const STATED_SHARE = 0.95;
const COMPACTION_SHARE = 0.9;
/** Codex's window for its own models, and for those it does not know. */
const USUAL_WINDOW = 272_000;

/** Early versions state the whole window. That is a round figure, and no such share of one. */
export function statedLimits(inputLimit: number): StatedLimits {
  const scaled = Math.round(inputLimit / STATED_SHARE);
  return { contextWindow: inputLimit % 1000 === 0 && scaled % 1000 !== 0 ? inputLimit : scaled, inputLimit };
}

export function rulesOf(statedWindow: number | undefined, peakTokens: number, place: Place): AgentRules {
  const config = configOf(place);
  const contextWindow = amount(config.model_context_window) ?? USUAL_WINDOW;
  const chosen = amount(config.model_auto_compact_token_limit) ?? Number.POSITIVE_INFINITY;
  return {
    contextWindow,
    compactsAt: ({ window }) => {
      const byWindow = Math.floor(
        (statedWindow ?? (window.source === 'user' ? contextWindow : window.tokens)) * COMPACTION_SHARE,
      );
      // The setting can only lower the point. A session that went far past it ran without it.
      return { tokens: peakTokens > 1.2 * chosen ? byWindow : Math.min(chosen, byWindow), source: 'agent' };
    },
  };
}

function configOf(place: Place): Fields {
  const config = recentSettings(path.join(codexHome(place), 'config.toml'), parse);
  return { ...config, ...fields(fields(config.profiles)[text(config.profile) ?? '']) };
}
