import type { ModelLimits } from './budget';
import catalogue from './catalogue.json';
import { modelKey } from './model-key';

const MODELS: Readonly<Record<string, readonly number[]>> = catalogue.models;
/** Endings that name a stage, a price or a mode of one model. Others, such as `-mini`, name another model. */
const VARIANT = /-(preview|exp|latest|free|fast|thinking|1m|0\d\d|\d\d-\d\d)$/;
const LONG_CONTEXT = /\[1m\]|-1m\b/i;
const LONG_CONTEXT_WINDOW = 1_000_000;

export function lookUpModel(model = ''): ModelLimits | undefined {
  const [contextWindow, maxOutput] = find(modelKey(model)) ?? [];
  if (!contextWindow) return undefined;
  const least = LONG_CONTEXT.test(model) ? LONG_CONTEXT_WINDOW : 0;
  return { contextWindow: Math.max(contextWindow, least), maxOutput };
}

function find(key: string): readonly number[] | undefined {
  const listed = [key, `${key}-latest`].find((name) => Object.hasOwn(MODELS, name));
  if (listed) return MODELS[listed];
  return VARIANT.test(key) ? find(key.replace(VARIANT, '')) : undefined;
}
