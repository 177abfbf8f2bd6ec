import type { Entry, ImageSize, TextEntry } from '../../engine/thread';
import { type Fields, fields, imageSize, list, text } from '../narrow';

/** How the text begins that Codex writes in the user's role, for versions that do not label it. */
const NOT_THE_USERS =
  /^\s*(# AGENTS\.md instructions|Warning: |<\/?(environment_context|user_instructions|user_shell_command|user_action|turn_aborted|subagent_notification|skill|recommended_plugins|goal_context|hook_prompt|codex_\w+|image)\b)/;
const SUMMARY = /^Another language model started t/;
/** Codex logs a tool's output whole, and sends its two ends. */
const SENT_OUTPUT_BYTES = 48_000;
/** Encrypted text is base64 in an envelope. */
const SEALED = { envelopeCharacters: 870, tokensPerCharacter: 0.19 };

/** What a response item adds to the prompt. */
export function entriesOf(item: Fields, id: string): Entry[] {
  const type = text(item.type) ?? '';
  const callId = text(item.call_id) ?? id;
  if (type === 'message') {
    const content = contentOf(item.content);
    return [{ id, kind: kindOfMessage(item), ...content }];
  }
  if (type === 'reasoning' || type.startsWith('compaction')) {
    const sealed = (text(item.encrypted_content)?.length ?? 0) - SEALED.envelopeCharacters;
    const hiddenTokens = Math.max(0, Math.round(sealed * SEALED.tokensPerCharacter));
    return [{ id, kind: type === 'reasoning' ? 'thinking' : 'summary', ...contentOf(item.summary), hiddenTokens }];
  }
  if (type === 'additional_tools') return [{ id, kind: 'system', text: JSON.stringify(item.tools ?? []) }];
  if (type.endsWith('_output')) {
    const content = item.tools ? { text: JSON.stringify(item.tools) } : contentOf(item.output);
    return [{ id, kind: 'result', callId, ...content, text: asSent(content.text) }];
  }
  if (!type.endsWith('_call')) return [];
  const input = item.arguments ?? item.input ?? item.action ?? '';
  const tool = text(item.name) ?? type.replace(/_call$/, '');
  const words = text(input) ?? JSON.stringify(input);
  // A call that the provider runs itself has no result to pair with.
  return [item.call_id ? { id, kind: 'call', callId, tool, text: words } : { id, kind: 'assistant', text: words }];
}

function kindOfMessage(item: Fields): TextEntry['kind'] {
  if (item.role === 'assistant') return 'assistant';
  if (item.role !== 'user') return 'system';
  const texts = list(item.content).flatMap((block) => text(fields(block).text) ?? []);
  const labels = list(fields(item.internal_chat_message_metadata_passthrough).content_item_kinds);
  if (labels.includes('compaction.summary') || SUMMARY.test(texts[0] ?? '')) return 'summary';
  if (labels.some((label) => text(label)?.startsWith('user.'))) return 'user';
  const isLabelled = labels.some((label) => label !== 'unknown');
  return isLabelled || (texts.length > 0 && texts.every((words) => NOT_THE_USERS.test(words))) ? 'injected' : 'user';
}

function contentOf(content: unknown): Pick<Entry, 'text' | 'images'> {
  if (typeof content === 'string') return { text: content };
  const texts: string[] = [];
  const images: ImageSize[] = [];
  for (const block of list(content).map(fields)) {
    if (block.type === 'input_image') images.push(imageSize(text(block.image_url)));
    else if (typeof block.text === 'string') texts.push(block.text);
  }
  return { text: texts.join('\n'), ...(images.length > 0 && { images }) };
}

function asSent(output: string): string {
  if (Buffer.byteLength(output) <= SENT_OUTPUT_BYTES) return output;
  const bytes = Buffer.from(output);
  const half = SENT_OUTPUT_BYTES / 2;
  return `${bytes.toString('utf8', 0, half)}…truncated…${bytes.toString('utf8', bytes.length - half)}`;
}
