import type { Entry } from '../../engine/thread';
import type { Skimmed } from '../agent';
import { amount, type Fields, fields, parseJson, time } from '../narrow';

// A quote inside a string is escaped, so these match only the structure of a row, never its text.
const OPENING =
  /^\{\s*"timestamp":\s*"([^"]*)",\s*(?:"ordinal":\s*\d+,\s*)?"type":\s*"(\w+)",\s*"payload":\s*\{\s*(?:"type":\s*"(\w+)")?/;
const ASSISTANT = /^.{0,256}?"role":\s*"assistant"/;
const LAST_USAGE = /last_token_usage":\s*(\{[^{}]*\})(?:,\s*"model_context_window":\s*(\d+))?/;
const RECORDED_USAGE = /"usage":\s*(\{[^{}]*\})/;
/** Events that only repeat, for the screen, what the items hold. */
const ECHOES = /^(?:item_|agent_|user_message$|task_complete$)|_(?:begin|end|delta)$/;

const ITEM_KINDS = new Map<unknown, Entry['kind']>([
  ['reasoning', 'thinking'],
  ['function_call', 'call'],
  ['custom_tool_call', 'call'],
  ['function_call_output', 'result'],
  ['custom_tool_call_output', 'result'],
]);

/** Takes what is left of rows whose text no longer matters. */
export interface SkimListener {
  onItem(kind: Entry['kind']): void;
  onUsage(figures: Fields, at: number | undefined, statedWindow: number): void;
}

/** Finds what the reader needs of a row without parsing it. It leaves any row of another shape to the parser. */
export class Skimmer {
  readonly #listener: SkimListener;
  #promptTokens: number | undefined;

  constructor(listener: SkimListener) {
    this.#listener = listener;
  }

  skim(line: string): Skimmed | 'nothing' | undefined {
    const opening = OPENING.exec(line);
    if (!opening) return undefined;
    const type = opening[2];
    const name = opening[3] ?? '';
    if (type === 'response_item') {
      const kind = name === 'message' && ASSISTANT.test(line) ? 'assistant' : ITEM_KINDS.get(name);
      return kind && { apply: () => this.#listener.onItem(kind) };
    }
    if (name === 'token_count') return this.#skimUsage(LAST_USAGE.exec(line), opening[1]);
    if (type === 'token_usage_record') return this.#skimUsage(RECORDED_USAGE.exec(line), opening[1]);
    return type === 'world_state' || (type === 'event_msg' && ECHOES.test(name)) ? 'nothing' : undefined;
  }

  #skimUsage(usage: RegExpExecArray | null, timestamp: string | undefined): Skimmed | undefined {
    const figures = fields(parseJson(usage?.[1] ?? '{}'));
    const promptTokens = amount(figures.input_tokens);
    if (!promptTokens) return undefined;
    const reports = promptTokens !== this.#promptTokens;
    this.#promptTokens = promptTokens;
    const [at, statedWindow] = [time(timestamp), Number(usage?.[2])];
    return { apply: () => this.#listener.onUsage(figures, at, statedWindow), reports };
  }
}
