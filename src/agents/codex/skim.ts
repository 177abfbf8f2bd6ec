import type { Skimmed } from '../agent';
import { amount, fields, parseJson } from '../narrow';

const HEAD_BYTES = 256;
const CLOSING_BRACE = 0x7d;

const HEAD =
  /^\{\s*"timestamp":\s*"([^"]*)",\s*(?:"ordinal":\s*\d+,\s*)?"type":\s*"(\w+)",\s*"payload":\s*\{\s*(?:"type":\s*"(\w+)")?/;
const ASSISTANT = /"role":\s*"assistant"/;
const LAST_USAGE = /"last_token_usage":\s*(\{[^{}]*\})(?:,\s*"model_context_window":\s*(\d+))?/;
/** Events that only repeat, for the screen, what the items hold. */
const ECHOES = /^(item_|agent_|user_message$)|_(begin|end|delta)$/;

const standIn = (payload: object): Skimmed => ({ row: { type: 'response_item', payload } });
const ANSWER = standIn({ type: 'message', role: 'assistant', content: '' });
const CALL = standIn({ type: 'function_call', call_id: 'skimmed' });
const OUTPUT = standIn({ type: 'function_call_output', output: '' });
const ITEMS = new Map<unknown, Skimmed>([
  ['reasoning', standIn({ type: 'reasoning', summary: '' })],
  ['function_call', CALL],
  ['custom_tool_call', CALL],
  ['function_call_output', OUTPUT],
  ['custom_tool_call_output', OUTPUT],
]);

/** Finds in the start of a line what the reader needs of a row whose text no longer matters. */
export class Skimmer {
  #usage: string | undefined;

  skim(line: Buffer): Skimmed | 'nothing' | undefined {
    // A line that was cut short is left to the parser, which reports it.
    if (line.at(-1) !== CLOSING_BRACE && line.at(-2) !== CLOSING_BRACE) return undefined;
    const head = line.toString('latin1', 0, HEAD_BYTES);
    const [, timestamp, type, kind = ''] = HEAD.exec(head) ?? [];
    if (type === 'response_item') return kind === 'message' && ASSISTANT.test(head) ? ANSWER : ITEMS.get(kind);
    if (type !== 'event_msg') return type === 'world_state' ? 'nothing' : undefined;
    if (kind !== 'token_count') return ECHOES.test(kind) ? 'nothing' : undefined;

    const [, usage, window] = LAST_USAGE.exec(line.toString('latin1')) ?? [];
    if (!usage) return undefined;
    const info = { last_token_usage: fields(parseJson(usage)), model_context_window: Number(window) };
    const reports = usage !== this.#usage && amount(info.last_token_usage.input_tokens) !== undefined;
    this.#usage = usage;
    return { row: { type, timestamp, payload: { type: kind, info } }, reports };
  }
}
