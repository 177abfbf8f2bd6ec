import { takeReading } from '../../../src/engine/reading';
import { Recorder } from '../../../src/engine/recorder';
import { DEFAULT_SETTINGS } from '../../../src/engine/settings';

export const SEEDED = { seed: 20270104, numRuns: 300 };

/** A thread with one user message and one reported call for each prompt size. */
export function reported(
  prompts,
  { model = 'unlisted-model', stated = { contextWindow: 200_000, maxOutput: 16_000 } } = {},
) {
  const thread = new Recorder(18_000);
  thread.useModel(model);
  thread.stated = stated;
  for (const promptTokens of prompts) call(thread, promptTokens);
  return thread;
}

export function call(thread, promptTokens) {
  thread.add({ id: `user-${thread.calls.length}-${thread.entries.length}`, kind: 'user', text: 'go on' });
  thread.startCall();
  thread.report({ promptTokens });
}

export const read = (thread, settings = {}, rules = undefined) =>
  takeReading(thread, { settings: { ...DEFAULT_SETTINGS, ...settings }, rules });
