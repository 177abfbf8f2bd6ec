import { findAnchor } from '../../engine/anchors';
import type { Recorder } from '../../engine/recorder';
import { createSizer, sumTokens } from '../../engine/sizing';
import type { Entry } from '../../engine/thread';

/** Gemini CLI shortens a result or two at most calls of a long session. Only a batch is worth an event. */
const EVENT_SHARE = 0.05;

/** Takes over the results that Gemini CLI has masked or collapsed, and lowers the anchor by what that freed. */
export function shortenResults(thread: Recorder, rewritten: readonly Entry[], at: number | undefined): void {
  const texts = new Map(rewritten.flatMap((entry) => (entry.kind === 'result' ? [[entry.callId, entry.text]] : [])));
  if (texts.size === 0) return;
  const previous = thread.entries;
  const entries = previous.map((entry) => {
    const text = entry.kind === 'result' ? texts.get(entry.callId) : undefined;
    const isShorter = text !== undefined && text.length < entry.text.length;
    return isShorter ? { ...entry, id: `${entry.id}:${text.length}`, text } : entry;
  });
  if (entries.every((entry, i) => entry === previous[i])) return;

  const { anchor } = findAnchor(thread);
  thread.restore(entries);
  if (!anchor || thread.anchors.includes(anchor)) return;
  const size = createSizer(thread.model);
  const freed = sumTokens(previous.slice(0, anchor.count), size) - sumTokens(entries.slice(0, anchor.count), size);
  const before = anchor.promptTokens;
  const after = Math.max(before - freed, Math.min(before, thread.overheadTokens));
  thread.anchors.push({ ...anchor, promptTokens: after, digest: thread.digests[anchor.count] ?? 0 });
  if (freed > before * EVENT_SHARE) thread.compact({ kind: 'evict', trigger: 'automatic', before, after, at });
}
