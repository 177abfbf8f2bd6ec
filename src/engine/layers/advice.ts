import type { SizedEntry } from '../apportion';
import type { Settings } from '../settings';
import { countByCharacters } from '../sizing';
import type { Context } from '../thread';
import { keeping, planEviction } from './evict';
import { measure } from './measure';
import { reportIn } from './reports';
import { signsThinking } from './room';

const TYPICAL_POINTER = 'x'.repeat(80);

/** About what Trim would free. It measures as Trim does, but needs neither the tokenizer nor another look at the log. */
export function evictableTokens(
  { entries, model }: Pick<Context, 'entries' | 'model'>,
  apportioned: readonly SizedEntry[],
  { protectedTools }: Settings,
): number {
  const plan = planEviction(entries, {
    ...measure(model, apportioned, countByCharacters),
    protectedTools,
    signedThinking: signsThinking(model),
    pointer: () => TYPICAL_POINTER,
  });
  // Trim leaves most reports of background tasks, because they are logged as messages of the user.
  return keeping(plan, ({ entry }) => entry.kind === 'injected' && reportIn(entry.text)?.tool === 'task').freedTokens;
}
