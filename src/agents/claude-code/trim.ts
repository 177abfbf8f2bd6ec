import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { rowsToCopy } from '../../trim/rows';
import { type Copy, type Original, type Part, type Trimmer, without } from '../../trim/trimmer';
import { type Fields, fields, list, parseJson, text } from '../narrow';
import { entriesOf } from './entries';
import { claudeHome, slugOf } from './home';
import { trimAttachment, withAttachedReads } from './trim-attachments';
import { Chain } from './trim-chain';

/** It loads schemas that later calls need. */
const KEPT_TOOL = 'ToolSearch';
/** A refused call's result carries what the user said instead. */
const REFUSAL = /^The user doesn't want to/;
/** Of the rows outside the conversation, those that set how it goes on. The rest belongs to the original. */
const STATE_ROWS = new Set<unknown>([
  'last-prompt',
  'mode',
  'permission-mode',
  'agent-setting',
  'worktree-state',
  'content-replacement',
  'tools-used',
]);
const THINKING = new Set<unknown>(['thinking', 'redacted_thinking']);
/** With a stale figure, Claude Code would summarize the copy at once. */
const NO_USAGE = { input_tokens: 0, cache_creation_input_tokens: 0, cache_read_input_tokens: 0, output_tokens: 0 };

export const claudeCodeTrimmer: Trimmer = {
  command: 'claude',
  dropsThinking: true,
  entries: withAttachedReads,
  keeps: ({ tool, entry }) => tool === KEPT_TOOL || REFUSAL.test(entry.text),

  /** Claude Code reads anything in the folder of the current project without asking, and nothing else in its home. */
  home({ file, log, place }) {
    if (path.basename(path.resolve(file, '../..')) === 'projects') return path.dirname(file);
    if (!log.facts.cwd) throw new Error('the log does not say which folder its session ran in');
    return path.resolve(claudeHome(place), 'projects', slugOf(log.facts.cwd));
  },

  homes(place) {
    const projects = path.join(claudeHome(place), 'projects');
    return existsSync(projects) ? readdirSync(projects).map((slug) => path.join(projects, slug)) : [];
  },

  path: (id) => `${id}.jsonl`,
  // A session can be resumed or forked from another folder.
  logFolders: (home) => [path.dirname(home)],
  lines,
};

function* lines({ file, bytes }: Original, copy: Copy): Generator<string> {
  const sessionId = copy.id;
  const chain = new Chain();
  for (const row of rowsToCopy(file, bytes)) {
    if (row.uuid === undefined && !STATE_ROWS.has(row.type)) continue;
    const trimmed = row.type === 'progress' ? undefined : trimRow(row, copy);
    if (trimmed) yield JSON.stringify({ ...chain.relink(trimmed), sessionId });
    else chain.drop(row);
  }
  const manometerTrim = copy.mark();
  yield JSON.stringify({ type: 'custom-title', customTitle: manometerTrim.title, sessionId });
  yield JSON.stringify({ manometerTrim, type: 'manometer-trim', sessionId });
}

/** Undefined for a row that held nothing but thinking. */
function trimRow(row: Fields, copy: Copy): Fields | undefined {
  if (row.type === 'attachment') return trimAttachment(row, copy);
  const message = fields(row.message);
  const usage = message.usage && NO_USAGE;
  if (!Array.isArray(message.content)) return usage ? { ...row, message: { ...message, usage } } : row;

  const entries = entriesOf(row);
  const blocks = list(message.content).map(fields);
  const stubbed = blocks.map((block, index) => {
    const stub = copy.evict(entries[index], () => partsOf(block.content));
    if (stub === undefined) return block;
    return block.type === 'tool_use' ? { ...block, input: parseJson(stub) } : { ...block, content: stub };
  });
  const content = stubbed.filter((block) => !THINKING.has(block.type));
  if (content.length === 0 && blocks.length > 0) return undefined;
  // These repeat the content: the first for display, the second to be sent in place of a call's input.
  const echoes = stubbed.some((block, index) => block !== blocks[index]) ? ['toolUseResult', 'wireToolInputs'] : [];
  return { ...without(row, ...echoes), message: { ...message, content, usage } };
}

function partsOf(content: unknown): Part[] {
  if (typeof content === 'string') return [content];
  return list(content).map((block) => {
    const { type, media_type, data } = fields(fields(block).source);
    if (type === 'base64' && typeof data === 'string') return { mediaType: text(media_type) ?? '', base64: data };
    return text(fields(block).text) ?? JSON.stringify(block);
  });
}
