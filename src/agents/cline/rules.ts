import path from 'node:path';
import type { AgentRules } from '../../engine/budget';
import { lookUpModel } from '../../engine/catalogue';
import { modelKey } from '../../engine/model-key';
import type { Place } from '../agent';
import { recentSettings } from '../recent-settings';
import { dataFolder } from './files';

interface Limits {
  /** Only where it may differ from the catalogue's. */
  readonly contextWindow?: number;
  readonly maxInput?: number;
}

/** A share of the max input. */
const COMPACTS_AT = 0.9;
/** From GPT-5 on, OpenAI sets this much of the window aside for the answer. */
const GPT = { name: /^gpt-[5-9]/, outputTokens: 128_000 };
/** The catalogue lists OpenAI's long models at the size where their price rises. Cline uses the whole window. */
const LONG_GPT = { listed: 272_000, contextWindow: 1_050_000 };
const CHATGPT_SUBSCRIPTION = { provider: 'openai-codex', contextWindow: 400_000, maxInput: 258_400 };

/** Cline does not compact by itself on a model whose window it does not know. */
export function clineRules(model: string | undefined, provider: unknown, place: Place): AgentRules {
  const { contextWindow, maxInput } = limitsOf(model ?? '', provider);
  return {
    contextWindow,
    compactsAt() {
      const settings =
        place.env.CLINE_GLOBAL_SETTINGS_PATH || path.join(dataFolder(place), 'settings', 'global-settings.json');
      if (!maxInput || recentSettings(settings, JSON.parse).compactionEnabled === false) return undefined;
      return { tokens: Math.ceil(maxInput * COMPACTS_AT), source: 'agent' };
    },
  };
}

function limitsOf(model: string, provider: unknown): Limits {
  const listed = lookUpModel(model)?.contextWindow;
  if (!listed || listed < LONG_GPT.listed || !GPT.name.test(modelKey(model))) return { maxInput: listed };
  if (provider === CHATGPT_SUBSCRIPTION.provider) return CHATGPT_SUBSCRIPTION;
  const contextWindow = listed === LONG_GPT.listed ? LONG_GPT.contextWindow : listed;
  return { contextWindow, maxInput: contextWindow - GPT.outputTokens };
}
