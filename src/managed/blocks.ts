import { imageSize } from '../agents/narrow';
import type { Entry } from '../engine/thread';
import { type Data, type HostMessage, isContent, isImage, narrowPart, ROLE } from './parts';

/** An entry as the host sent it this time. It gets its id from `identify`. */
export interface Block<Part = unknown> {
  readonly entry: Entry;
  readonly message: HostMessage<Part>;
  readonly part: Part;
  /** Set where a text part is several entries: what stands before and after this one's text. */
  readonly frame?: readonly [string, string];
  readonly attachments?: readonly Data[];
}

/** Copilot puts the user's words between these tags, after its own context and reminders. */
const USER_FRAMES = ['userRequest', 'user_query'].map((tag) => [`<${tag}>\n`, `\n</${tag}>`] as const);
const NO_FRAME = ['', ''] as const;
const HOST_SUMMARY = '<conversation-summary>';
/** Copilot does not flag a tool that threw. */
const TOOL_ERROR = 'ERROR while calling tool';
const IMAGE_HEADER_BYTES = 98_304;
/** A rough figure for a PDF, which the next anchor corrects. */
const DOCUMENT_BYTES_PER_TOKEN = 50;

/**
 * Leaves out empty text and Copilot's signals to the provider. A `stateful_marker` must not pass: it makes the provider
 * use its own copy of the history in place of the request.
 */
export function readBlocks<Part>(messages: readonly HostMessage<Part>[]): Block<Part>[] {
  const blocks: Block<Part>[] = [];
  for (const message of messages) {
    for (const part of message.content) addBlocks(blocks, message, part);
  }
  return blocks;
}

function addBlocks<Part>(blocks: Block<Part>[], message: HostMessage<Part>, part: Part): void {
  const seen = narrowPart(part);
  if (seen.type === 'call') {
    const { callId, tool, text } = seen;
    blocks.push({ message, part, entry: { kind: 'call', id: '', text, callId, tool } });
  } else if (seen.type === 'result') {
    const { text, attachments } = readContent(seen.content);
    const failed = seen.failed || text.startsWith(TOOL_ERROR);
    blocks.push(
      attach({ message, part, entry: { kind: 'result', id: '', text, callId: seen.callId, failed } }, attachments),
    );
  } else if (seen.type === 'data') {
    const kind = message.role === ROLE.assistant ? 'assistant' : 'injected';
    if (isContent(seen)) blocks.push(attach({ message, part, entry: { kind, id: '', text: '' } }, [seen]));
  } else if (seen.type === 'thinking') {
    blocks.push({ message, part, entry: { kind: 'thinking', id: '', text: seen.text } });
  } else if (message.role === ROLE.user) {
    blocks.push(...userBlocks(message, part, seen.text));
  } else if (seen.text.trim()) {
    const kind = message.role === ROLE.system ? 'system' : 'assistant';
    blocks.push({ message, part, entry: { kind, id: '', text: seen.text } });
  }
}

function readContent(content: readonly unknown[]): { text: string; attachments?: Data[] } {
  let text = '';
  let attachments: Data[] | undefined;
  for (const item of content) {
    const seen = narrowPart(item);
    if (seen.type === 'text') text += seen.text;
    else if (seen.type === 'data' && isContent(seen)) attachments = [...(attachments ?? []), seen];
  }
  return { text, attachments };
}

function attach<Part>(block: Block<Part>, attachments: readonly Data[] | undefined): Block<Part> {
  if (!attachments) return block;
  const images = attachments
    .filter(isImage)
    .map(({ data }) => imageSize(Buffer.from(data.subarray(0, IMAGE_HEADER_BYTES)).toString('base64')));
  const documentBytes = attachments.reduce((total, item) => total + (isImage(item) ? 0 : item.data.length), 0);
  const hiddenTokens = Math.ceil(documentBytes / DOCUMENT_BYTES_PER_TOKEN);
  return { ...block, attachments, entry: { ...block.entry, images, hiddenTokens } };
}

/** Copilot's context changes when it renders a turn again, so it must be an entry apart from the user's words. */
function userBlocks<Part>(message: HostMessage<Part>, part: Part, text: string): Block<Part>[] {
  if (!text) return [];
  if (text.startsWith(HOST_SUMMARY)) return [{ message, part, entry: { kind: 'summary', id: '', text } }];
  for (const frame of USER_FRAMES) {
    const [open, close] = frame;
    const end = text.lastIndexOf(close);
    const start = end < 0 ? -1 : openingOf(text, open, end);
    if (start < 0) continue;
    const piece = (kind: 'user' | 'injected', own: string, around: Block['frame'] = NO_FRAME): Block<Part> => ({
      message,
      part,
      frame: around,
      entry: { kind, id: '', text: own },
    });
    const after = text.slice(end + close.length);
    return [
      ...(start > 0 ? [piece('injected', text.slice(0, start))] : []),
      piece('user', text.slice(start + open.length, end), after.trim() ? frame : [open, close + after]),
      ...(after.trim() ? [piece('injected', after)] : []),
    ];
  }
  return [{ message, part, entry: { kind: text.startsWith('<') ? 'injected' : 'user', id: '', text } }];
}

/** The user's words, or an attached file before them, may hold the tag too. Copilot's own follows a closing tag. */
function openingOf(text: string, open: string, end: number): number {
  if (text.startsWith(open)) return 0;
  const afterTag = text.lastIndexOf(`>\n${open}`, end);
  return afterTag < 0 ? text.lastIndexOf(open, end) : afterTag + 2;
}
