import { hash } from 'node:crypto';
import type { Entry } from '../engine/thread';

const HASH_LENGTH = 12;

/**
 * Names each entry by its content, and by how often that content came before. So an entry keeps its id whatever the
 * host drops or renders anew around it. One that `known` holds stays the same object, and is not hashed again.
 */
export function identify(entries: readonly Entry[], known: readonly Entry[]): Entry[] {
  const occurrences = new Map<string, number>();
  let positions: Map<string, number> | undefined;
  let next = 0;
  return entries.map((entry) => {
    const expected = known[next];
    const isExpected = expected !== undefined && hasSameContent(entry, expected);
    const content = isExpected ? expected.id.slice(0, HASH_LENGTH) : contentHash(entry);
    const earlier = occurrences.get(content) ?? 0;
    occurrences.set(content, earlier + 1);
    const id = earlier === 0 ? content : `${content}.${earlier}`;
    if (isExpected && expected.id === id) {
      next++;
      return expected;
    }
    if (next < known.length) positions ??= new Map(known.slice(next).map(({ id }, i) => [id, next + i]));
    const position = positions?.get(id) ?? -1;
    const found = known[position];
    if (found) next = position + 1;
    return found?.text === entry.text ? found : { ...entry, id };
  });
}

function hasSameContent(a: Entry, b: Entry): boolean {
  return a.kind === b.kind && a.text === b.text && marks(a) === marks(b);
}

function marks(entry: Entry): string {
  const callId = entry.kind === 'call' || entry.kind === 'result' ? entry.callId : '';
  return entry.images ? callId + JSON.stringify([entry.images, entry.hiddenTokens]) : callId;
}

/** The host may trim an answer when it sends it back. */
function contentHash(entry: Entry): string {
  return hash('sha256', `${entry.kind} ${marks(entry)} ${entry.text.trim()}`, 'hex').slice(0, HASH_LENGTH);
}
