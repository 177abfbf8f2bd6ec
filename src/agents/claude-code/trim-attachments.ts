import { reportIn } from '../../engine/layers/reports';
import { type Entry, isFromModel, type ResultEntry } from '../../engine/thread';
import { decode, readLines } from '../../logs/lines';
import type { Copy, Original } from '../../trim/trimmer';
import { type Fields, fields, parseJson, text } from '../narrow';
import { entriesOf } from './entries';

/**
 * Claude Code attaches a file when the user mentions it, when something else changes it, and after a compaction.
 * To the model that is a read, so layer 1 gets to see it as one. What follows the last answer is left as it is.
 * So is a background task's report, unless it is attached too: the others are logged as messages of the user.
 */
export function withAttachedReads({ file, bytes, log }: Original): Entry[] {
  const reads = new Map<string, Entry[]>();
  for (const line of readLines(file, 0, bytes)) {
    const row = fields(line.bytes?.includes('"attachment"') && parseJson(decode(line.bytes)));
    const result = asResult(row);
    if (!result) continue;
    const { id, callId } = result;
    const input = JSON.stringify({ file_path: fields(row.attachment).filename });
    reads.set(id, [{ id: `${id}:call`, kind: 'call', callId, tool: 'Read', text: input }, result]);
  }
  const lastAnswer = log.thread.entries.findLastIndex(isFromModel);
  return log.thread.entries.flatMap((entry, index) => {
    if (entry.kind === 'injected' && !entry.attached) return { ...entry, kind: 'user' };
    return (index < lastAnswer && reads.get(entry.id)) || entry;
  });
}

export function trimAttachment(row: Fields, copy: Copy): Fields {
  const result = asResult(row);
  if (!result) return trimReport(row, copy);
  const stub = copy.evict(result, () => [result.text]);
  if (stub === undefined) return row;
  const attachment = fields(row.attachment);
  const content = fields(attachment.content);
  const file = { ...fields(content.file), content: stub, numLines: 1 };
  const stubbed = attachment.type === 'file' ? { content: { ...content, file } } : { snippet: stub };
  // New versions log what they sent, and send that again.
  const rendered = row.rendered && [{ content: `<system-reminder>\n${stub}\n</system-reminder>` }];
  return { ...row, rendered, attachment: { ...attachment, ...stubbed } };
}

/** A report that arrives while the model works is queued as an attachment. */
function trimReport(row: Fields, copy: Copy): Fields {
  const stub = copy.evict(entriesOf(row)[0], () => []);
  const body = stub && reportIn(stub)?.body;
  if (!body) return row;
  const attachment = fields(row.attachment);
  const prompt = reportIn(text(attachment.prompt) ?? '')?.withBody(body) ?? attachment.prompt;
  return { ...row, rendered: row.rendered && [{ content: stub }], attachment: { ...attachment, prompt } };
}

function asResult(row: Fields): ResultEntry | undefined {
  const { type, content, snippet } = fields(row.attachment);
  const attached = text(
    type === 'file' ? fields(fields(content).file).content : type === 'edited_text_file' && snippet,
  );
  const id = attached && entriesOf(row)[0]?.id;
  return id ? { id, kind: 'result', callId: id, text: attached } : undefined;
}
