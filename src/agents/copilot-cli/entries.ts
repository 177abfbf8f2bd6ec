import type { Entry } from '../../engine/thread';
import { type Fields, fields, imageSize, list, text } from '../narrow';

/** A message with a `source` was written by the CLI or by a parent agent. */
export function userEntries(id: string, data: Fields): Entry[] {
  const words = data.source ? '' : (text(data.content) ?? '');
  const sent = text(data.transformedContent) ?? text(data.content) ?? '';
  const images = imagesOf(data.attachments);
  const injected: Entry = { kind: 'injected', id: `${id}:context`, text: sent.replace(words, ''), images };
  return data.source ? [injected] : [{ kind: 'user', id, text: words }, injected];
}

export function answerEntries(id: string, data: Fields): Entry[] {
  const entries: Entry[] = [
    { kind: 'thinking', id: `${id}:thinking`, text: text(data.reasoningText) ?? '' },
    { kind: 'assistant', id, text: text(data.content) ?? '' },
    ...list(data.toolRequests).map((request) => callEntry(id, fields(request))),
  ];
  return entries.filter((entry) => entry.kind === 'call' || entry.text);
}

function callEntry(id: string, request: Fields): Entry {
  const callId = text(request.toolCallId) ?? '';
  const written = text(request.arguments) ?? JSON.stringify(request.arguments ?? {});
  return { kind: 'call', id: `${id}:${callId}`, callId, tool: text(request.name) ?? 'tool', text: written };
}

/** `detailedContent` is for the screen only. */
export function resultEntry(id: string, data: Fields): Entry {
  const result = fields(data.result);
  return {
    kind: 'result',
    id,
    callId: text(data.toolCallId) ?? '',
    text: text(result.content) ?? text(fields(data.error).message) ?? '',
    images: imagesOf(result.binaryResultsForLlm),
    failed: data.success === false,
  };
}

function imagesOf(parts: unknown): Entry['images'] {
  return list(parts)
    .map(fields)
    .filter(({ mimeType }) => text(mimeType)?.startsWith('image/'))
    .map(({ data }) => imageSize(text(data)));
}
