import { createSizer, type SizeEntry } from '../engine/sizing';
import type { Entry } from '../engine/thread';

const sizers = new Map<string, SizeEntry>();

/** Sizes each entry once. A thread's entries stay the same objects from one request to the next. */
export function sizerOf(model: string): SizeEntry {
  let sizer = sizers.get(model);
  if (!sizer) {
    const size = createSizer(model);
    const sizes = new WeakMap<Entry, number>();
    sizer = (entry) => {
      let tokens = sizes.get(entry);
      if (tokens === undefined) {
        tokens = size(entry);
        sizes.set(entry, tokens);
      }
      return tokens;
    };
    sizers.set(model, sizer);
  }
  return sizer;
}
