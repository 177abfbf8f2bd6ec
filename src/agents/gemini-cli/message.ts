import type { Entry, ImageSize } from '../../engine/thread';
import { amount, type Fields, fields, imageSize, list, text, time } from '../narrow';

export interface Tokens {
  readonly input: number;
  /** Without the thoughts. */
  readonly output: number;
  readonly thoughts: number;
}

export interface Message {
  readonly id: string;
  readonly at?: number;
  readonly model?: string;
  /** An answer as it arrived, and not a copy that a rewrite of the history made. */
  readonly isAnswer: boolean;
  readonly tokens?: Tokens;
  readonly entries: readonly Entry[];
}

const SUMMARY = /<state_snapshot>/;
/** What the CLI adds in the user's role, and its own slash commands. */
const INJECTED = /^\s*(<(session|hook)_context>|--- Content from referenced files|\/[\w:-]+(\s|$))/;

export function readMessage(row: Fields): Message {
  const id = text(row.id) ?? '';
  const { input, output, thoughts } = fields(row.tokens);
  const prompt = amount(input);
  return {
    id,
    at: time(row.timestamp),
    model: text(row.model),
    isAnswer: row.type === 'gemini' && (prompt !== undefined || !Array.isArray(row.content)),
    tokens: prompt ? { input: prompt, output: amount(output) ?? 0, thoughts: amount(thoughts) ?? 0 } : undefined,
    entries: row.type === 'user' || row.type === 'gemini' ? readEntries(id, row) : [],
  };
}

export function messageIdOf({ id }: Entry): string {
  return id.slice(0, id.indexOf('#'));
}

/** Takes a row or a patch. Calls and results are in `content`, in `toolCalls`, or in both. */
export function readEntries(id: string, row: Fields): Entry[] {
  const toolCalls = list(row.toolCalls).map(fields);
  const own = [...partsOf(row.content), ...toolCalls.map((functionCall) => ({ functionCall }))];
  const parts = [...own, ...toolCalls.flatMap((call) => partsOf(call.result))];
  const entries = new Map<string, Entry>();
  for (const [index, part] of parts.entries()) {
    const entry = readPart(`${id}#`, index, part, row.type === 'gemini' && index < own.length);
    if (entry) entries.set(entry.id, entry);
  }
  return [...entries.values()];
}

function partsOf(content: unknown): Fields[] {
  return [content].flat().map((part) => (typeof part === 'string' ? { text: part } : fields(part)));
}

function readPart(prefix: string, index: number, part: Fields, fromModel: boolean): Entry | undefined {
  if (part.functionCall) {
    const { id, name, args } = fields(part.functionCall);
    const callId = text(id) ?? String(index);
    const tool = text(name) ?? 'tool';
    return { kind: 'call', id: `${prefix}call:${callId}`, callId, tool, text: JSON.stringify(args ?? {}) };
  }
  if (part.functionResponse) {
    const { id, response, parts } = fields(part.functionResponse);
    const { output, error } = fields(response);
    const callId = text(id) ?? String(index);
    const result = text(output) ?? text(error) ?? JSON.stringify(response ?? {});
    const images = list(parts).flatMap((inner) => imagesOf(fields(inner)));
    const failed = error !== undefined;
    return { kind: 'result', id: `${prefix}result:${callId}:${result.length}`, callId, text: result, images, failed };
  }
  const id = prefix + index;
  const words = part.thought ? undefined : text(part.text);
  if (words) return { kind: fromModel ? 'assistant' : userKind(words, index), id, text: words };
  return part.inlineData ? { kind: 'injected', id, text: '', images: imagesOf(part) } : undefined;
}

/** The parts after a message's first hold the files that it mentions. */
function userKind(words: string, index: number): 'summary' | 'injected' | 'user' {
  if (index > 0 || INJECTED.test(words)) return 'injected';
  return SUMMARY.test(words) ? 'summary' : 'user';
}

function imagesOf({ inlineData }: Fields): ImageSize[] {
  return inlineData ? [imageSize(text(fields(inlineData).data))] : [];
}
