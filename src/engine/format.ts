import type { Source } from './budget';
import type { Forecast } from './forecast';
import { pressurePercent, type Reading, type Threshold } from './reading';
import type { Session } from './session';

export const SOURCE_LABELS: Readonly<Record<Source, string>> = {
  user: 'your setting',
  session: 'stated by the session',
  agent: "the agent's rules",
  catalogue: 'model catalogue',
  inferred: 'inferred from the log',
  default: 'default',
};

export const THRESHOLD_LABELS: Readonly<Record<Threshold['name'], string>> = {
  evict: 'Evict',
  truncate: 'Truncate',
  history: 'History',
  agent: 'Agent compacts',
  limit: 'Input limit',
};

/** 174000 → "174,000". `Intl` is avoided because loading it costs more than a whole reading. */
export function exactTokens(tokens: number): string {
  return String(Math.round(tokens)).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** 950 → "950", 18149 → "18.1k", 174000 → "174k", 1048576 → "1.05M". */
export function shortTokens(tokens: number): string {
  const rounded = Number(Math.round(tokens).toPrecision(3));
  if (rounded >= 1_000_000) return `${rounded / 1_000_000}M`;
  return rounded >= 1000 ? `${rounded / 1000}k` : String(rounded);
}

export function estimateMark({ basis }: Pick<Reading, 'basis'>): string {
  return basis === 'estimated' ? '~' : '';
}

/** An estimated reading may rest on the agent's own count, or on another model's report. */
export function anchorSource({ basis }: Pick<Reading, 'basis'>): string {
  return basis === 'anchored' ? 'reported by the provider' : 'the last known size';
}

export function agentLabel({ agentName, parentId }: Pick<Session, 'agentName' | 'parentId'>): string {
  return parentId === undefined ? agentName : `${agentName} sub-agent`;
}

/** "~18.1k / 174k (10%)" */
export function shortPressure(reading: Reading): string {
  const tokens = estimateMark(reading) + shortTokens(reading.tokens);
  const { budget } = reading;
  return budget ? `${tokens} / ${shortTokens(budget.inputLimit)} (${pressurePercent(reading)}%)` : tokens;
}

/** "168k → 74k", with `~` before the result where it is known not to be measured. */
export function shortChange({
  before,
  after,
  measured,
}: {
  before: number;
  after: number;
  measured?: boolean;
}): string {
  return `${shortTokens(before)} → ${measured === false ? '~' : ''}${shortTokens(after)}`;
}

const MULTIPLIERS: Readonly<Record<string, number>> = { k: 1000, m: 1_000_000 };

/** Reads "200000", "200,000", "200k" and "1.5M". Undefined for anything else, such as the ambiguous "200.000". */
export function parseTokens(input: string): number | undefined {
  const match = /^(?:(\d+|\d{1,3}(?:[,_ ]\d{3})+)|(\d+(?:\.\d+)?) ?([km]))$/.exec(input.trim().toLowerCase());
  const [, whole, scaled, unit = ''] = match ?? [];
  const tokens = Math.round(Number(whole?.replace(/\D/g, '') ?? scaled) * (MULTIPLIERS[unit] ?? 1));
  return tokens > 0 && Number.isSafeInteger(tokens) ? tokens : undefined;
}

/** "About 11 calls", to open a sentence. */
export function callsLeft(forecast: Forecast, noun = 'call'): string {
  return forecast.callsLeft === 0 ? `Less than one ${noun}` : `About ${plural(forecast.callsLeft, noun)}`;
}

export function plural(count: number, noun: string): string {
  return `${exactTokens(count)} ${noun}${count === 1 ? '' : 's'}`;
}

const AGE_UNITS: readonly (readonly [ms: number, name: string])[] = [
  [86_400_000, 'day'],
  [3_600_000, 'hour'],
  [60_000, 'minute'],
];

export function age(at: number, now: number): string {
  const unit = AGE_UNITS.find(([ms]) => now - at >= ms);
  return unit ? `${plural(Math.floor((now - at) / unit[0]), unit[1])} ago` : 'just now';
}

/** Cuts to `length` UTF-16 units without splitting a surrogate pair. */
export function head(text: string, length: number): string {
  return text.length <= length ? text : text.slice(0, length).replace(/[\ud800-\udbff]$/, '');
}

/** Makes a label of text from a log: one line, without terminal escapes or marks that reverse the writing direction. */
export function oneLine(text: string, length = 80): string {
  const line = head(text.trimStart(), length * 8)
    .replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, ' ')
    .trim();
  return line.length > length ? `${head(line, length - 1)}…` : line;
}

export function sessionTitle({ title }: Pick<Session, 'title'>): string {
  return oneLine(title ?? '') || 'Untitled session';
}
