import { type CompactionEvent, type EventKind, savedPercent } from '../src/engine/events';
import { exactTokens } from '../src/engine/format';

const KINDS: Readonly<Record<EventKind, string>> = {
  evict: 'Eviction',
  truncate: 'Truncation',
  history: 'Summary',
  emergency: 'Emergency truncation',
};

const OUTCOMES = { running: 'Running', failed: 'Failed', cancelled: 'Cancelled', undone: 'Undone' };

export function eventName({ kind, inferred }: CompactionEvent): string {
  return inferred ? 'Unexplained fall' : KINDS[kind];
}

/** "100,000 → ~25,000", or only the first figure where nothing changed. */
export function eventChange({ outcome, before, after, measured }: CompactionEvent): string {
  const changed = outcome === 'done' || outcome === 'undone';
  return changed ? `${exactTokens(before)} → ${measured ? '' : '~'}${exactTokens(after)}` : exactTokens(before);
}

export function eventResult(event: CompactionEvent): string {
  return event.outcome === 'done' ? `${savedPercent(event)}% saved` : OUTCOMES[event.outcome];
}

const TIME = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' });

/** Empty where the log gives no time, or one that no calendar holds. */
export function moment(at: number | undefined): string {
  const date = new Date(at ?? Number.NaN);
  return Number.isNaN(date.getTime()) ? '' : TIME.format(date);
}

export function joined(facts: readonly (string | false | undefined)[]): string {
  return facts.filter(Boolean).join(' · ');
}
