import { hash } from 'node:crypto';
import type { Entry } from '../engine/thread';

const HASH_LENGTH = 12;

/** How often each content occurs in a thread. The thread that extends it takes the count over. */
const occurrencesIn = new WeakMap<readonly Entry[], Map<string, number>>();

/**
 * Names each entry by its content, and by how often that content came before. So an entry keeps its id whatever the
 * host drops or renders anew around it. One that `known` holds stays the same object, and is not hashed again.
 */
export function identify(entries: readonly Entry[], known: readonly Entry[]): Entry[] {
  const differs = known.findIndex((entry, i) => !hasSameContent(entry, entries[i]));
  const named = known.slice(0, differs < 0 ? known.length : differs);
  const occurrences = (differs < 0 && occurrencesIn.get(known)) || countContents(named);
  occurrencesIn.delete(known);
  occurrencesIn.set(named, occurrences);

  const rest = known.slice(named.length);
  const positions = new Map(rest.map(({ id }, position) => [id, position]));
  let next = 0;
  for (const entry of entries.slice(named.length)) {
    const expected = rest[next];
    const content = expected && hasSameContent(expected, entry) ? contentOf(expected) : contentHash(entry);
    const earlier = count(occurrences, content);
    const id = earlier === 0 ? content : `${content}.${earlier}`;
    const position = positions.get(id) ?? -1;
    const found = rest[position];
    if (found) next = position + 1;
    named.push(found?.text === entry.text ? found : { ...entry, id });
  }
  return named;
}

function countContents(entries: readonly Entry[]): Map<string, number> {
  const occurrences = new Map<string, number>();
  for (const entry of entries) count(occurrences, contentOf(entry));
  return occurrences;
}

/** Gives the count as it was. */
function count(occurrences: Map<string, number>, content: string): number {
  const earlier = occurrences.get(content) ?? 0;
  occurrences.set(content, earlier + 1);
  return earlier;
}

function contentOf({ id }: Entry): string {
  return id.slice(0, HASH_LENGTH);
}

function hasSameContent(a: Entry, b: Entry | undefined): boolean {
  return a === b || (a.kind === b?.kind && a.text === b.text && marks(a) === marks(b));
}

function marks(entry: Entry): string {
  const callId = entry.kind === 'call' || entry.kind === 'result' ? entry.callId : '';
  return entry.images ? callId + JSON.stringify([entry.images, entry.hiddenTokens]) : callId;
}

/** The host may trim an answer when it sends it back. */
function contentHash(entry: Entry): string {
  return hash('sha256', `${entry.kind} ${marks(entry)} ${entry.text.trim()}`, 'hex').slice(0, HASH_LENGTH);
}
