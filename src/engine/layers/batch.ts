import { type Entry, isFromModel } from '../thread';
import type { Draft, Edit } from './draft';
import { type EvictionItem, keeping, planEviction } from './evict';
import { halfway } from './room';

export interface Batch extends Edit {
  readonly freedTokens: number;
}

/** The least that a batch must free for each token that it has cached anew by starting earlier. */
const LEAST_YIELD = 0.05;

/** How many times the protected tail the newest results must be, for the rewrite of that tail to pay. */
const OVERSIZE = 1.5;

/**
 * The newest results took the request over the rung, and are far more than the protected tail. A batch would leave them
 * whole until the next one, while a call later it keeps just their end.
 */
export function isBetterNextCall({ request, gauge, room, tokens }: Draft, rung: number): boolean {
  const newest = request.slice(request.findLastIndex(({ entry }) => isFromModel(entry)) + 1);
  const results = newest.reduce((total, { entry }) => total + (entry.kind === 'result' ? gauge.size(entry) : 0), 0);
  return results > OVERSIZE * room.tail && tokens - results < rung;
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
      countsThinking: !draft.signedThinking,
      splitsResults: true,
      stored: (index) => request[index]?.stored,
      pointer: (_entry, ordinal) => draft.pointer(ordinal),
    },
  );
  const stale = keeping(all, (item) => !item.superseded);
  const isEnough = rung !== undefined && stale.freedTokens >= Math.max(room.batch, draft.tokens - halfway(room, rung));
  const chosen = isEnough ? stale : all;
  const from = rung === undefined ? 0 : firstWorthRewriting(draft, chosen.items);
  const { items, freedTokens } = keeping(chosen, ({ index }) => index < from);
  // An entry that was clipped is evicted under its stored id, and recalled whole.
  const stored = ({ index, entry }: EvictionItem): Entry => request[index]?.stored ?? entry;
  return {
    freedTokens,
    stubs: items.map((item) => [stored(item).id, item.stub]),
    taken: all.items.toSorted((a, b) => a.ordinal - b.ordinal).map(stored),
  };
}

/** The cache is rewritten from the first stub on, so a small entry that an earlier batch passed over is better left. */
function firstWorthRewriting({ request, gauge }: Draft, items: readonly EvictionItem[]): number {
  const [newest, ...older] = items.toSorted((a, b) => b.index - a.index);
  let first = newest?.index ?? 0;
  let [end, balance] = [first, 0];
  for (const { index, freedTokens } of older) {
    const span = request.slice(index, end).reduce((total, { entry }) => total + gauge.size(entry), 0);
    balance += freedTokens - LEAST_YIELD * span;
    if (balance > 0) [first, balance] = [index, 0];
    end = index;
  }
  return first;
}
