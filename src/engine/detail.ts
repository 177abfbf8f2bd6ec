import type { Reading } from './reading';
import type { Settings } from './settings';
import type { Call, Thread } from './thread';

/** What the panel shows beyond the reading. Plain data. */
export interface Detail {
  readonly calls: readonly Call[];
}

export function describeThread(thread: Thread, _reading: Reading, _settings: Settings): Detail {
  return { calls: thread.calls };
}
