import type { ModelLimits } from './budget';
import catalogue from './catalogue.json';

const MODELS = new Map<string, readonly number[]>(Object.entries(catalogue));

export function lookUpModel(model: string | undefined): ModelLimits | undefined {
  const limits = MODELS.get(model ?? '');
  return limits && { contextWindow: limits[0], maxOutput: limits[1] };
}
