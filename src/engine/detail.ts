import { apportion } from './apportion';
import { type Breakdown, breakDown } from './breakdown';
import type { Reading } from './reading';
import type { Settings } from './settings';
import { createSizer } from './sizing';
import type { Call, Thread } from './thread';

/** What the panel shows beyond the reading. Plain data. */
export interface Detail extends Breakdown {
  readonly calls: readonly Call[];
}

/** Runs at each update of a visible panel: it takes time in proportion to the entries, and needs no tokenizer. */
export function describeThread(thread: Thread, reading: Reading, _settings: Settings): Detail {
  return { calls: thread.calls, ...breakDown(apportion(thread, reading.tokens), createSizer(thread.model)) };
}
