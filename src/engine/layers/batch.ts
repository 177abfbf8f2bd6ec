import type { Entry } from '../thread';
import type { Draft, Edit } from './draft';
import { type EvictionItem, keeping, planEviction } from './evict';
import { halfway } from './room';

export interface Batch extends Edit {
  readonly freedTokens: number;
}

/** An eviction over the request as it stands. Given a rung, superseded reads go alone where they relieve it. */
export function planBatch(draft: Draft, rung?: number): Batch {
  const { request, room, inputs } = draft;
  const all = planEviction(
    request.map(({ entry }) => entry),
    {
      size: draft.gauge.size,
      tailTokens: room.tail,
      protectedTools: inputs.settings.protectedTools,
      signedThinking: draft.signedThinking,
      splitsResults: true,
      stored: (index) => request[index]?.stored,
      pointer: (_entry, ordinal) => draft.pointer(ordinal),
    },
  );
  const stale = keeping(all, (item) => !item.superseded);
  const isEnough = rung !== undefined && stale.freedTokens >= Math.max(room.batch, draft.tokens - halfway(room, rung));
  const { items, freedTokens } = isEnough ? stale : all;
  // An entry that was clipped is evicted under its stored id, and recalled whole.
  const stored = ({ index, entry }: EvictionItem): Entry => request[index]?.stored ?? entry;
  return {
    freedTokens,
    stubs: items.map((item) => [stored(item).id, item.stub]),
    taken: all.items.toSorted((a, b) => a.ordinal - b.ordinal).map(stored),
  };
}
