import { callsLeft, estimateMark, exactTokens } from '../../engine/format';
import { pressurePercent, thresholds } from '../../engine/reading';
import type { Session } from '../../engine/session';

const RUNG_EFFECTS = {
  evict: 'old tool results become stubs',
  truncate: 'the oldest rounds leave the request',
  history: 'older history is summarized',
};

/** A session's reading as its own agent gets it: facts, and no advice to hurry. */
export function readingText({ reading, mode }: Pick<Session, 'reading' | 'mode'>): string {
  const { budget, agentCompactsAt, forecast } = reading;
  const tokens = estimateMark(reading) + exactTokens(reading.tokens);
  if (!budget) return `Context: ${tokens} tokens. The input limit is unknown.`;

  const lines = [`Context: ${tokens} of ${exactTokens(budget.inputLimit)} tokens (${pressurePercent(reading)}%).`];
  for (const { name, tokens: at } of thresholds(reading)) {
    if (name === 'agent' || name === 'limit' || at <= reading.tokens) continue;
    const effect = mode === 'managed' ? RUNG_EFFECTS[name] : 'advice to the user only; nothing happens by itself';
    lines.push(`Next rung: ${name} at ${exactTokens(at)} tokens (${effect}).`);
    break;
  }
  if (agentCompactsAt)
    lines.push(`The history is summarized automatically from ${exactTokens(agentCompactsAt.tokens)} tokens.`);
  if (forecast) {
    const ceiling = agentCompactsAt && agentCompactsAt.tokens < budget.inputLimit ? 'that' : 'the input limit';
    lines.push(`At the recent pace, ${ceiling} is ${callsLeft(forecast, 'model call').toLowerCase()} away.`);
  } else {
    lines.push('There are too few calls so far to say how many are left.');
  }
  return lines.join('\n');
}
