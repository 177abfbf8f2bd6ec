import type { Entry, ImageSize } from '../../engine/thread';
import { type Fields, fields, imageSize, list, text } from '../narrow';

/** Cline stores a tool's output whole, and sends each string in it cut to this many characters. */
const MOST_CHARACTERS = { read: 50_000, other: 8000 };
const READ_TOOLS = new Set<unknown>(['read', 'read_files']);
const USER_INPUT = /^\s*<user_input\b[^>]*>|<\/user_input>\s*$/g;

export function readEntries(message: Fields, fallbackId: string): Entry[] {
  const id = text(message.id) ?? fallbackId;
  const { content } = message;
  const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : list(content);
  return blocks.flatMap((block, i) => readBlock(`${id}:${i}`, fields(block), textKind(message)) ?? []);
}

function textKind({ role, metadata }: Fields): 'assistant' | 'summary' | 'injected' | 'user' {
  const { kind, displayRole, userRunSpan } = fields(metadata);
  if (role === 'assistant') return 'assistant';
  if (kind === 'compaction_summary') return 'summary';
  // Cline's own reminders span none of the user's turns.
  return displayRole === 'system' || userRunSpan === 0 ? 'injected' : 'user';
}

function readBlock(id: string, block: Fields, kind: ReturnType<typeof textKind>): Entry | undefined {
  switch (block.type) {
    case 'text':
      return { kind, id, text: (text(block.text) ?? '').replace(USER_INPUT, '') };
    case 'thinking':
      return { kind: 'thinking', id, text: text(block.thinking) ?? '' };
    case 'file':
      return { kind: 'injected', id, text: text(block.content)?.slice(0, MOST_CHARACTERS.read) ?? '' };
    case 'image':
      return { kind: 'injected', id, text: '', images: [imageSize(text(block.data))] };
    case 'tool_use': {
      const tool = text(block.name) ?? 'tool';
      return { kind: 'call', id, callId: text(block.id) ?? '', tool, text: JSON.stringify(block.input ?? {}) };
    }
    case 'tool_result':
      return readResult(id, block);
    default:
      return undefined;
  }
}

/** Text goes to the model as it is, and any other output as JSON. */
function readResult(id: string, { content, name, tool_use_id, is_error }: Fields): Entry {
  const most = READ_TOOLS.has(name) ? MOST_CHARACTERS.read : MOST_CHARACTERS.other;
  const images: ImageSize[] = [];
  const asSent = (_key: string, value: unknown): unknown => {
    if (fields(value).type !== 'image') return text(value)?.slice(0, most) ?? value;
    images.push(imageSize(text(fields(value).data)));
    return undefined;
  };
  const parts = [content].flat().map((part) => {
    const plain = text(part) ?? (fields(part).type === 'text' ? text(fields(part).text) : undefined);
    return plain?.slice(0, most) ?? JSON.stringify(part, asSent);
  });
  return {
    kind: 'result',
    id,
    callId: text(tool_use_id) ?? '',
    text: parts.join('\n'),
    images,
    failed: is_error === true,
  };
}
