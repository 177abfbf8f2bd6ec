import path from 'node:path';
import type { Recorder } from '../../engine/recorder';
import type { SessionFacts } from '../../engine/session';
import type { LogReader, LogSource, LogState } from '../agent';
import { amount, type Fields, fields, list, text, time, titleFrom } from '../narrow';
import { readEntries } from './entries';
import { COMPACTION, MESSAGES, readDocument, readManifest, sibling } from './files';
import { clineRules } from './rules';

/** Reads the same session from any of its files. Cline writes each of them whole, so there is nothing to resume. */
export function createClineReader(source: LogSource): LogReader {
  const { file } = source;
  let transcript: Fields = {};
  return {
    push(row) {
      const document = fields(row);
      transcript = document.sessionId ? document : readDocument(sibling(file, MESSAGES));
    },
    markGap() {},
    state(): LogState {
      if (!Array.isArray(transcript.messages)) {
        throw new Error(`part of a Cline session, but ${path.basename(sibling(file, MESSAGES))} is not readable`);
      }
      const manifest = readManifest(file);
      const parentId = text(fields(transcript.origin).parentThreadId);
      const facts: SessionFacts = { id: text(transcript.sessionId), cwd: text(manifest.cwd), parentId };
      if (!parentId) facts.title = titleFrom(text(fields(manifest.metadata).title));
      const thread = source.createRecorder();
      const model = text(manifest.model);
      if (model) thread.useModel(model);
      record(thread, facts, transcript.messages.map(fields), readDocument(sibling(file, COMPACTION)));
      return { facts, thread, rules: clineRules(thread.model, manifest.provider, source.place) };
    },
  };
}

/** Only the newest compaction is kept, so an earlier one shows as an inferred event. */
function record(thread: Recorder, facts: SessionFacts, messages: readonly Fields[], compaction: Fields): void {
  const compactedCount = amount(compaction.source_message_count);
  const lastKey = text(compaction.source_last_message_key);
  for (const [i, message] of messages.entries()) {
    recordMessage(thread, facts, message, String(i));
    // After a restore, the message that it ended on is gone, and Cline ignores it too.
    if (i + 1 === compactedCount && (!lastKey?.startsWith('id:') || lastKey === `id:${text(message.id)}`)) {
      const remaining = list(compaction.messages).flatMap((kept, k) => readEntries(fields(kept), `compacted:${k}`));
      thread.compact({ at: time(compaction.updated_at) }, remaining);
    }
  }
}

function recordMessage(thread: Recorder, facts: SessionFacts, message: Fields, fallbackId: string): void {
  const at = time(message.ts);
  const isAnswer = message.role === 'assistant';
  const model = text(fields(message.modelInfo).id);
  if (model) thread.useModel(model);
  if (isAnswer) thread.startCall();
  for (const entry of readEntries(message, fallbackId)) {
    thread.add(entry);
    if (entry.kind !== 'user') continue;
    facts.title ??= titleFrom(entry.text);
    facts.lastUserAt = at;
  }
  const { inputTokens, outputTokens } = fields(message.metrics);
  if (isAnswer) thread.report({ promptTokens: amount(inputTokens) ?? 0, outputTokens: amount(outputTokens), at });
}
