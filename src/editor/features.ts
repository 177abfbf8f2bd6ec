import { setImmediate as nextTask } from 'node:timers/promises';
import type { App } from './app';

interface Feature {
  register(app: App): void;
}

/** Remedies are offered in this order. */
const FEATURES: readonly (() => Promise<Feature>)[] = [
  () => import('./status-bar'),
  () => import('./panel'),
  () => import('./session-picker'),
  () => import('./notifications'),
  () => import('./model-limits'),
  () => import('./documents'),
  () => import('./compact'),
  () => import('./trim'),
  () => import('./summarize'),
  () => import('./chat'),
  () => import('./forgotten'),
  () => import('./hooks'),
  () => import('./demo'),
  () => import('./diagnostics'),
  () => import('./stored-data'),
  () => import('./managed'),
];

/** Each feature's code first runs in a task of its own, so that no other extension waits long for the thread. */
export async function registerFeatures(app: App): Promise<void> {
  for (const load of FEATURES) {
    await nextTask();
    (await load()).register(app);
  }
}
