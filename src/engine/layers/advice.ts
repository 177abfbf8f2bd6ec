import type { SizedEntry } from '../apportion';
import type { Settings } from '../settings';
import { countByCharacters } from '../sizing';
import type { Context, Entry } from '../thread';
import { planEviction } from './evict';
import { measure } from './measure';
import { signsThinking } from './room';

const TYPICAL_POINTER = 'x'.repeat(80);

/** About what Trim would free. It measures as Trim does, but needs neither the tokenizer nor another look at the log. */
export function evictableTokens(
  { entries, model }: Pick<Context, 'entries' | 'model'>,
  apportioned: readonly SizedEntry[],
  { protectedTools }: Settings,
): number {
  const plan = planEviction(entries.map(asTrimSees), {
    ...measure(model, apportioned, countByCharacters),
    protectedTools,
    signedThinking: signsThinking(model),
    pointer: () => TYPICAL_POINTER,
  });
  return plan.freedTokens;
}

/** An attached file counts as a read. What is injected into a message of the user stays, as that message does. */
function asTrimSees(entry: Entry): Entry {
  if (entry.kind !== 'injected' || entry.attached === 'report') return entry;
  return entry.attached ? { ...entry, kind: 'result', callId: entry.id } : { ...entry, kind: 'user' };
}
