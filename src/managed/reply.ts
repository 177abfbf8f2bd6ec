import { amount, fields, parseJson } from '../agents/narrow';
import type { Entry } from '../engine/thread';
import { causeOf } from '../errors';
import { narrowPart } from './parts';

/** How providers word it, and last, Copilot's own check in front of them. */
const OVERFLOW = new RegExp(
  [
    'context[_ ]length[_ ]exceeded',
    '(prompt|input) is too long',
    'request_too_large',
    'maximum (context|prompt) length',
    'exceeds? (the )?(available |model.s )?(maximum )?context',
    'input token count.*exceeds',
    'reduce the length of the messages',
    'exceeds token limit',
  ].join('|'),
  'i',
);

export function isOverflow(error: unknown): boolean {
  return OVERFLOW.test(causeOf(error));
}

/** Gathers a streamed answer. */
export class Reply {
  text = '';
  promptTokens: number | undefined;
  outputTokens: number | undefined;
  /** The user has seen some of it, so the request cannot be made again. */
  hasBegun = false;

  readonly #calls: Entry[] = [];
  #thinking = '';

  add(part: unknown): void {
    const seen = narrowPart(part);
    this.hasBegun ||= seen.type !== 'data';
    if (seen.type === 'text') this.text += seen.text;
    if (seen.type === 'thinking') this.#thinking += seen.text;
    if (seen.type === 'call') {
      this.#calls.push({ kind: 'call', id: '', text: seen.text, callId: seen.callId, tool: seen.tool });
    }
    if (seen.type === 'data' && seen.mimeType === 'usage') {
      const usage = fields(parseJson(Buffer.from(seen.data).toString()));
      this.promptTokens = amount(usage.prompt_tokens) ?? this.promptTokens;
      this.outputTokens = amount(usage.completion_tokens) ?? this.outputTokens;
    }
  }

  /** What the host will send back with its next request. It keeps thinking only while the turn goes on. */
  get entries(): Entry[] {
    const said = (kind: 'thinking' | 'assistant', text: string): Entry[] =>
      text.trim() ? [{ kind, id: '', text }] : [];
    const thinking = this.#calls.length > 0 ? this.#thinking : '';
    return [...said('thinking', thinking), ...said('assistant', this.text), ...this.#calls];
  }
}
