import type { Entry } from '../../engine/thread';
import { type Fields, fields, isFields, list, text } from '../narrow';

interface Rendering {
  /** The fields whose text reaches the prompt. */
  readonly shows: readonly string[];
  /** The fixed wording around them. */
  readonly tokens: number;
}

/** Attachments that are shown to the user, or kept for Claude Code itself, and never sent. */
const UNSENT =
  /^(prompt_snapshot|command_permissions|structured_output|hook_(system_message|non_blocking_error|cancelled|error_during_execution|permission_decision))$/;
/** A hook's plain output reaches the model from these events only. */
const SPEAKING_HOOKS = /^(SessionStart|UserPromptSubmit)$/;

const USUAL: Rendering = {
  shows: ['content', 'text', 'snippet', 'addedLines', 'addedBlocks', 'files', 'skills', 'planContent'],
  tokens: 30,
};
const RENDERINGS = new Map<unknown, Rendering>([
  ['task_reminder', { shows: ['content'], tokens: 138 }],
  ['todo_reminder', { shows: ['content'], tokens: 138 }],
  ['plan_mode', { shows: [], tokens: 1200 }],
  ['edited_text_file', { shows: ['filename', 'snippet'], tokens: 60 }],
  ['queued_command', { shows: ['prompt'], tokens: 120 }],
  ['hook_success', { shows: ['content'], tokens: 0 }],
]);
/** Nested fields that repeat the text, or only identify it. */
const UNSHOWN_FIELDS = new Set(['rawContent', 'base64', 'type', 'description', 'activeForm']);

/** What an attachment row adds to the prompt. New versions log that as `rendered`; for the others it is estimated. */
export function attachmentContent(row: Fields): Pick<Entry, 'text' | 'hiddenTokens'> | undefined {
  if (Array.isArray(row.rendered)) {
    const rendered = stringsIn(row.rendered.map((message) => fields(message).content));
    return rendered.length > 0 ? { text: rendered.join('\n') } : undefined;
  }
  const attachment = fields(row.attachment);
  if (UNSENT.test(text(attachment.type) ?? '')) return undefined;
  if (attachment.type === 'hook_success' && !(attachment.content && SPEAKING_HOOKS.test(`${attachment.hookEvent}`))) {
    return undefined;
  }
  const { shows, tokens } = RENDERINGS.get(attachment.type) ?? USUAL;
  return { text: stringsIn(shows.map((name) => attachment[name])).join('\n'), hiddenTokens: tokens };
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  if (!isFields(value)) return list(value).flatMap(stringsIn);
  return Object.entries(value).flatMap(([name, inner]) => (UNSHOWN_FIELDS.has(name) ? [] : stringsIn(inner)));
}
