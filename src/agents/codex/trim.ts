import path from 'node:path';
import { rowsToCopy } from '../../trim/rows';
import { type Copy, type Original, type Part, type Trimmer, without } from '../../trim/trimmer';
import { type Fields, fields, list, text } from '../narrow';
import { entriesOf } from './entries';
import { codexHome } from './home';
import { metaOf, piecesOf } from './pieces';

/** Their items have no room for a stub. */
const KEPT_TOOLS = ['tool_search', 'local_shell'];
/** Stale usage would have Codex summarize the copy at once, and the name is the original's. */
const DROPPED = new Set<unknown>(['session_meta', 'token_usage_record', 'token_count', 'thread_name_updated']);
const CONTENT_KEYS = ['output', 'arguments', 'input'];
const LINEAGE = ['history_base', 'forked_from_id', 'forked_from_ordinal_exclusive'];
const NO_USAGE = {
  input_tokens: 0,
  cached_input_tokens: 0,
  output_tokens: 0,
  reasoning_output_tokens: 0,
  total_tokens: 0,
};

export const codexTrimmer: Trimmer = {
  command: 'codex',
  dropsThinking: false,
  // A sub-agent's report is logged as a message of the user.
  keeps: ({ tool, entry }) => KEPT_TOOLS.includes(tool) || entry.kind === 'injected',

  /** Codex may read anywhere, and looks for rollouts only in folders that are named like dates. */
  home({ file, log, place }) {
    const [oldest] = piecesOf(file, place);
    const lacksStart = metaOf(oldest?.file ?? file)?.history_base;
    if (lacksStart && !log.thread.events.some(({ kind }) => kind === 'history')) {
      throw new Error('the earlier part of this thread is in a file that is gone');
    }
    const sessions = path.resolve(file, '../../../..');
    return path.basename(sessions) === 'sessions' ? sessions : path.resolve(codexHome(place), 'sessions');
  },

  homes: (place) => [path.join(codexHome(place), 'sessions')],

  path(id, at) {
    const local = new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toISOString();
    return path.join(
      ...local.slice(0, 10).split('-'),
      `rollout-${local.slice(0, 19).replaceAll(':', '-')}-${id}.jsonl`,
    );
  },

  logFolders: (home) => [home, path.resolve(home, '../archived_sessions')],

  *lines(original, copy) {
    const ownIds = piecesOf(original.file, original.place).map(({ file }) => metaOf(file)?.id);
    const isNumbered = metaOf(original.file)?.history_mode === 'paginated';
    const naming = (id: unknown): string => `"thread_id":${JSON.stringify(id)}`;
    let ordinal = 0;
    for (const row of rows(original, copy)) {
      // Rows name their thread at several depths. Inside a text the quotes are escaped, so no text is touched.
      const line = JSON.stringify({ ...row, ordinal: isNumbered ? ordinal++ : undefined });
      yield ownIds.reduce<string>((renamed, id) => renamed.replaceAll(naming(id), naming(copy.id)), line);
    }
  },
};

/** The whole thread in one file, so that the copy depends on no other. */
function* rows({ file, bytes, log, place }: Original, copy: Copy): Generator<Fields> {
  const { at, title } = copy.mark();
  const timestamp = new Date(at).toISOString();
  const meta = without(metaOf(file) ?? {}, ...LINEAGE);
  const identity = { id: copy.id, session_id: meta.session_id && copy.id, timestamp };
  yield { timestamp, type: 'session_meta', payload: { ...meta, ...identity } };

  let isTitled = false;
  for (const piece of piecesOf(file, place)) {
    for (const row of rowsToCopy(piece.file, piece.to ?? bytes)) {
      const payload = fields(row.payload);
      if (DROPPED.has(row.type) || DROPPED.has(payload.type) || row.manometerTitle) continue;
      const heading: Fields | undefined = isTitled ? undefined : headingLike(payload, title);
      if (heading) yield { ...row, payload: heading, manometerTitle: true };
      isTitled ||= heading !== undefined;
      yield { ...row, payload: trimPayload(row.type, payload, copy) };
    }
  }

  // Older versions state the window nowhere else.
  const model_context_window = log.thread.stated.inputLimit;
  const info = { total_token_usage: NO_USAGE, last_token_usage: NO_USAGE, model_context_window };
  yield { manometerTrim: copy.mark(), timestamp, type: 'event_msg', payload: { type: 'token_count', info } };
}

/**
 * Codex keeps names outside the rollout, and lists a thread without one under the first message on display. So the
 * title is a message on display before the user's first. The model is sent response items alone, and never sees it.
 */
function headingLike(event: Fields, title: string): Fields | undefined {
  if (event.type === 'user_message') return { type: event.type, message: title };
  const { type } = fields(event.item);
  if (event.type !== 'item_completed' || type !== 'UserMessage') return undefined;
  return {
    ...event,
    item: { type, id: 'manometer-title', content: [{ type: 'text', text: title, text_elements: [] }] },
  };
}

function trimPayload(type: unknown, payload: Fields, copy: Copy): Fields {
  if (type === 'response_item') return trimItem(payload, copy);
  if (type !== 'compacted') return payload;
  const history = payload.replacement_history;
  return {
    ...without(payload, 'latest_token_usage_record'),
    replacement_history: history && list(history).map((item) => trimItem(fields(item), copy)),
  };
}

function trimItem(item: Fields, copy: Copy): Fields {
  const key = CONTENT_KEYS.find((name) => typeof item[name] === 'string' || Array.isArray(item[name]));
  if (key === undefined) return item;
  const stub = copy.evict(entriesOf(item, '')[0], () => partsOf(item.output));
  return stub === undefined ? item : { ...item, [key]: stub };
}

function partsOf(content: unknown): Part[] {
  if (typeof content === 'string') return [content];
  return list(content).map((block) => {
    const url = text(fields(block).image_url) ?? '';
    const [start, mediaType] = /^data:([^;,]*);base64,/.exec(url) ?? [];
    if (start) return { mediaType: mediaType ?? '', base64: url.slice(start.length) };
    return text(fields(block).text) ?? JSON.stringify(block);
  });
}
