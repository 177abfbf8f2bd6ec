import type { Entry, ImageSize, TextEntry } from '../../engine/thread';
import { type Fields, fields, imageSize, list, text } from '../narrow';
import { attachmentContent } from './attachments';

type Content = Pick<Entry, 'text' | 'images' | 'hiddenTokens'>;

/** How the text begins that Claude Code, or its editor extension, writes in the user's role. */
const NOT_THE_USERS =
  /^\s*(<(local-command-|bash-std|ide_|system[-_]|task-notification|teammate-message|user-prompt-submit-hook|command-name)|\[Request interrupted|Caveat: The messages below)/;
const ATTACHED = new Map<unknown, TextEntry['attached']>([
  ['file', 'file'],
  ['edited_text_file', 'file'],
  ['queued_command', 'report'],
]);
/** A reference loads the schema of a deferred tool. */
const TOOL_SCHEMA_TOKENS = 1200;
/** A signature is the whole thought, encrypted. The visible text may be a summary of it, or empty. */
const SIGNATURE = { envelopeCharacters: 200, tokensPerCharacter: 0.2 };

/** What a conversation row adds to the prompt. An entry's id is the row's `uuid`, a colon and the block's index. */
export function entriesOf(row: Fields): Entry[] {
  const id = (index: number): string => `${text(row.uuid)}:${index}`;
  if (row.type === 'attachment') {
    const { type, prompt, commandMode } = fields(row.attachment);
    if (commandMode === 'prompt') {
      const content = contentOf(prompt);
      return [{ id: id(0), kind: kindOfText(row, content.text), attached: ATTACHED.get(type), ...content }];
    }
    const content = attachmentContent(row);
    return content ? [{ id: id(0), kind: 'injected', attached: ATTACHED.get(type), ...content }] : [];
  }
  if (row.type === 'system') {
    return row.subtype === 'local_command' ? [{ id: id(0), kind: 'injected', ...contentOf(row.content) }] : [];
  }
  if (row.type !== 'user' && row.type !== 'assistant') return [];
  return blocksOf(fields(row.message).content).map((block, index) => entryOf(block, id(index), row));
}

function blocksOf(content: unknown): Fields[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : list(content).map(fields);
}

function entryOf(block: Fields, id: string, row: Fields): Entry {
  if (block.type === 'tool_use') {
    const [callId = id, tool = ''] = [text(block.id), text(block.name)];
    return { id, kind: 'call', callId, tool, text: JSON.stringify(block.input ?? {}) };
  }
  if (block.type === 'tool_result') {
    const callId = text(block.tool_use_id) ?? id;
    return { id, kind: 'result', callId, failed: block.is_error === true, ...contentOf(block.content) };
  }
  if (block.type === 'thinking' || block.type === 'redacted_thinking') {
    const thought = text(block.thinking) ?? '';
    const sealed = (text(block.signature ?? block.data)?.length ?? 0) - SIGNATURE.envelopeCharacters;
    const hiddenTokens = Math.max(0, Math.round((sealed - thought.length) * SIGNATURE.tokensPerCharacter));
    return { id, kind: 'thinking', text: thought, hiddenTokens };
  }
  const content = contentOf([block]);
  return { id, kind: kindOfText(row, content.text), ...content };
}

function kindOfText(row: Fields, words: string): TextEntry['kind'] {
  if (row.type === 'assistant') return 'assistant';
  if (row.isCompactSummary === true) return 'summary';
  const origin = fields(row.origin).kind ?? 'human';
  return row.isMeta === true || origin !== 'human' || NOT_THE_USERS.test(words) ? 'injected' : 'user';
}

function contentOf(content: unknown): Content {
  const texts: string[] = [];
  const images: ImageSize[] = [];
  let hiddenTokens = 0;
  for (const block of blocksOf(content)) {
    if (block.type === 'image') images.push(imageSize(text(fields(block.source).data)));
    else if (block.type === 'tool_reference') hiddenTokens += TOOL_SCHEMA_TOKENS;
    else if (typeof block.text === 'string') texts.push(block.text);
  }
  return { text: texts.join('\n'), ...(images.length > 0 && { images }), ...(hiddenTokens > 0 && { hiddenTokens }) };
}
