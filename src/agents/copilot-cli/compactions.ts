import { estimateNext } from '../../engine/estimate';
import type { CompactionEvent } from '../../engine/events';
import type { Compaction, Recorder } from '../../engine/recorder';
import { createSizer } from '../../engine/sizing';
import type { Entry } from '../../engine/thread';
import { amount, type Fields, fields, text } from '../narrow';

/** A compaction runs beside the conversation, and summarises it up to where it stood at the start. */
export interface Attempt {
  readonly known: Compaction & { readonly before: number };
  readonly lastEntry: Entry | undefined;
  readonly earlierEvents: readonly CompactionEvent[];
}

export function startCompaction(thread: Recorder, data: Fields, at: number | undefined): Attempt {
  const lastEntry = thread.entries.at(-1);
  // Older logs name no trigger, but nobody can type a command in the middle of a turn.
  const isManual = data.trigger ? data.trigger === 'manual' : lastEntry?.kind === 'assistant';
  const before = reportedTokens(thread) ?? ownCount(data) ?? estimateNext(thread).tokens;
  const known = { trigger: isManual ? 'manual' : 'automatic', before, at } as const;
  const earlierEvents = thread.events;
  thread.compact({ ...known, outcome: 'running' });
  return { known, lastEntry, earlierEvents };
}

export function finishCompaction(
  thread: Recorder,
  { known, lastEntry, earlierEvents }: Attempt,
  id: string,
  data: Fields,
  skill: string | undefined,
): void {
  if (data.success === false) {
    const status = amount(data.statusCode);
    // Both reasons are codes, and the first is no fault: it was stopped, or there was nothing to compact.
    const code = text(data.outcomeReason ?? data.failureReason)?.replaceAll('_', ' ');
    const outcome = data.outcomeReason ? 'cancelled' : 'failed';
    thread.compact({ ...known, outcome, reason: status ? `HTTP ${status}` : code });
    return;
  }
  // The summary can be in use before this row is written, so a fall since the start is no event of its own.
  const since = thread.events.slice(earlierEvents.length);
  const fall = since.every((event) => event.inferred) ? since[0] : undefined;
  if (fall) thread.events = thread.events.slice(0, earlierEvents.length);
  const cost = fields(data.compactionTokensUsed);
  const covered = lastEntry ? thread.entries.lastIndexOf(lastEntry) + 1 : 0;
  // The message that holds the summary first quotes all that the user wrote.
  const opening = thread.entries.slice(0, covered).filter(({ kind }) => kind === 'user');
  opening.push({ kind: 'summary', id, text: text(data.summaryContent) ?? '' });
  if (skill) opening.push({ kind: 'injected', id: `${id}:skill`, text: skill });
  const compaction = {
    ...known,
    before: Math.max(known.before, reportedTokens(thread) ?? amount(data.preCompactionTokens) ?? 0),
    durationMs: amount(cost.duration),
    spentTokens: amount((amount(cost.inputTokens) ?? 0) + (amount(cost.outputTokens) ?? 0)),
  };
  const anchor = thread.anchors.at(-1);
  thread.compact(compaction, [...opening, ...thread.entries.slice(covered)]);
  if (!fall || !anchor || anchor.count < covered) return;

  // The calls since that fall were sent with the summary, so their reports still hold.
  const moved = opening.length - covered;
  const count = anchor.count + moved;
  const reply = anchor.reply && { ...anchor.reply, end: anchor.reply.end + moved };
  thread.anchors = [
    { ...anchor, count, reply, digest: thread.digests[count] ?? 0, overheadTokens: thread.overheadTokens },
  ];
  const measured = { after: fall.after, measured: true, callIndex: fall.callIndex };
  thread.events = thread.events.map((event, i, all) => (i === all.length - 1 ? { ...event, ...measured } : event));
}

/** The last resort of a prompt that does not fit: the oldest messages go. The log gives only their size. */
export function truncate(thread: Recorder, data: Fields, at: number | undefined): void {
  const size = createSizer(thread.model);
  let toRemove = amount(data.tokensRemovedDuringTruncation) ?? 0;
  if (toRemove === 0) return;
  const remaining = thread.entries.filter((entry) => {
    if (toRemove <= 0) return true;
    toRemove -= size(entry);
    return false;
  });
  thread.compact({ kind: 'truncate', trigger: 'automatic', at }, remaining);
}

/** The CLI's own count of the prompt, which is what it compacts on. */
export function ownCount(data: Fields): number | undefined {
  const parts = [data.systemTokens, data.toolDefinitionsTokens, data.conversationTokens];
  return amount(data.currentTokens) ?? amount(parts.reduce((sum: number, part) => sum + (amount(part) ?? 0), 0));
}

function reportedTokens(thread: Recorder): number | undefined {
  return estimateNext(thread).anchorTokens;
}
