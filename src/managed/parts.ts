import { fields, isFields, list, text } from '../agents/narrow';

/** A message of VS Code's language model API. */
export interface HostMessage<Part = unknown> {
  readonly role: number;
  readonly content: readonly Part[];
  readonly name?: string;
}

export const ROLE = { user: 1, assistant: 2, system: 3 } as const;

export interface Data {
  readonly mimeType: string;
  readonly data: Uint8Array;
}

/** Makes the host's own classes, which it tells apart with `instanceof`. */
export interface PartFactory<Part> {
  text(value: string): Part;
  call(callId: string, tool: string, input: object): Part;
  result(callId: string, content: Part[]): Part;
  data(data: Data): Part;
}

export type NarrowedPart =
  | { readonly type: 'text' | 'thinking'; readonly text: string }
  | { readonly type: 'call'; readonly callId: string; readonly tool: string; readonly text: string }
  | { readonly type: 'result'; readonly callId: string; readonly content: readonly unknown[]; readonly failed: boolean }
  | ({ readonly type: 'data' } & Data);

/** Goes by shape, because the class of a thinking part is not in the stable API. */
export function narrowPart(part: unknown): NarrowedPart {
  if (!isFields(part)) return { type: 'text', text: text(part) ?? '' };
  const { callId, name, value, mimeType, data } = part;
  if (typeof callId === 'string') {
    return typeof name === 'string'
      ? { type: 'call', callId, tool: name, text: JSON.stringify(fields(part.input)) }
      : { type: 'result', callId, content: list(part.content), failed: part.isError === true };
  }
  if (typeof mimeType === 'string' && data instanceof Uint8Array) return { type: 'data', mimeType, data };
  if ('metadata' in part) return { type: 'thinking', text: text(value) ?? list(value).join('') };
  return { type: 'text', text: text(value) ?? JSON.stringify(value) ?? '' };
}

/** The other data parts are signals between Copilot and a provider, such as `usage` and `stateful_marker`. */
export function isContent({ mimeType }: Data): boolean {
  return mimeType.includes('/');
}

export function isImage({ mimeType }: Data): boolean {
  return mimeType.startsWith('image/');
}
