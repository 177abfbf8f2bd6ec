import { extendDigests } from '../engine/anchors';
import type { CompactionEvent } from '../engine/events';
import type { LadderOutcome } from '../engine/layers/contract';
import { type Reading, takeReading } from '../engine/reading';
import type { Settings } from '../engine/settings';
import { createSizer, sumTokens } from '../engine/sizing';
import type { Thread } from '../engine/thread';
import type { StoredThread } from '../store/managed-journal';
import { statedBy } from './models';

/** A managed thread as the interfaces show it: the next request, and not the history behind it. */
export interface View {
  readonly thread: Thread;
  readonly reading: Reading;
}

export function viewOf(
  { model, calls }: StoredThread,
  { request, estimate, overheadTokens }: LadderOutcome,
  events: readonly CompactionEvent[],
  settings: Settings,
): View {
  const entries = request.map(({ entry }) => entry);
  const system = entries.filter(({ kind }) => kind === 'system');
  const thread: Thread = {
    entries,
    digests: extendDigests([], []),
    anchors: [],
    overheadTokens: Math.max(0, overheadTokens - sumTokens(system, createSizer(model.id))),
    model: model.id,
    calls,
    events,
    stated: statedBy(model),
    peakTokens: 0,
  };
  // The ladder has sized the request. To the reading, that figure is an anchor with no tail.
  const sized = { promptTokens: estimate.tokens, count: 0, digest: thread.digests[0] ?? 0, turn: 0 };
  const anchors = [{ ...sized, overheadTokens: thread.overheadTokens }];
  return { thread, reading: { ...takeReading({ ...thread, entries: [], anchors }, { settings }), ...estimate } };
}
