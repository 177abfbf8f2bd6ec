import type { Usage } from '../../engine/recorder';
import { amount, type Fields, fields, list, time } from '../narrow';

/** The model of a reply that Claude Code wrote itself, such as an error. */
export const MADE_UP_MODEL = '<synthetic>';

/** A row without a stop reason was written while the answer streamed. A count this low is the stream's opening one. */
const MOST_OPENING_TOKENS = 45;

/** Anthropic's cache figures are not part of `input_tokens`. */
function promptTokensOf(usage: Fields): number {
  const cached = (amount(usage.cache_read_input_tokens) ?? 0) + (amount(usage.cache_creation_input_tokens) ?? 0);
  return (amount(usage.input_tokens) ?? 0) + cached;
}

/** The usage of an assistant row. */
export function usageOf(row: Fields): Usage {
  const message = fields(row.message);
  const total = fields(message.usage);
  // With server-side iterations the top level adds them all up, and only the last one is the context.
  const iteration = list(total.iterations).findLast((step) => fields(step).type === 'message');
  const usage = iteration ? fields(iteration) : total;
  const output = amount(usage.output_tokens) ?? 0;
  return {
    promptTokens: promptTokensOf(usage),
    outputTokens: message.stop_reason || output > MOST_OPENING_TOKENS ? output : undefined,
    at: time(row.timestamp),
  };
}
