import { apportion } from './apportion';
import { type Breakdown, breakDown } from './breakdown';
import { evictableTokens } from './layers/advice';
import { type PackedCalls, packCalls } from './packed-calls';
import type { Reading } from './reading';
import type { Settings } from './settings';
import { createSizer } from './sizing';
import type { Thread } from './thread';

/** What the panel shows beyond the reading. Plain data. */
export interface Detail extends Breakdown {
  readonly calls: PackedCalls;
  /** What layer 1 would take off the next request, in tokens. */
  readonly evictFrees: number;
}

/** Runs at each update of a visible panel: it takes time in proportion to the entries, and needs no tokenizer. */
export function describeThread(thread: Thread, reading: Reading, settings: Settings): Detail {
  const apportioned = apportion(thread, reading.tokens);
  return {
    calls: packCalls(thread.calls),
    evictFrees: evictableTokens(thread, apportioned.entries, settings),
    ...breakDown(apportioned, createSizer(thread.model)),
  };
}
