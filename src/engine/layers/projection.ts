import type { Entry } from '../thread';
import type { Outline } from './outline';
import type { Cut, Step } from './state';
import { withText } from './stubs';

/** One entry of a request. */
export interface Projected {
  /** Is `stored` itself where that goes verbatim. A stub has its kind and call id, other text and no images. */
  readonly entry: Entry;
  /** Absent for what Manometer adds in the user's role: a summary, a note on truncated rounds, the pins. */
  readonly stored: Entry | undefined;
  /** The index of `stored` in the thread. For an addition, the index of the entry that follows it. */
  readonly index: number;
}

interface Stub {
  readonly text: string;
  entry: Entry | undefined;
}

/** Between batches every request has the same steps, and making their stubs anew would take most of its time. */
const knownStubs = new WeakMap<readonly Step[], Map<string, Stub>>();

/** The cuts in force. A summary covers every truncation before it. */
export function cutsOf(steps: readonly Step[]): { summary?: Cut; truncation?: Cut } {
  const last = steps.findLast((step) => step.cut);
  const summary = steps.findLast((step) => step.kind === 'history')?.cut;
  return { summary, truncation: last?.kind === 'history' ? undefined : last?.cut };
}

export function pinsOf(steps: readonly Step[]): readonly string[] {
  return steps.findLast((step) => step.pins)?.pins ?? [];
}

/** Whether an entry before a cut stays in the request. `usersFrom` is the index from which user messages do. */
export function outlastsCut({ kind }: Entry, index: number, outline: Outline, usersFrom: number): boolean {
  return (
    index < outline.openingEnd || kind === 'system' || kind === 'summary' || (kind === 'user' && index >= usersFrom)
  );
}

/** The request for a stored thread. It depends on nothing but its arguments, and only grows at its end as the thread does. */
export function project(
  outline: Outline,
  steps: readonly Step[],
  { summary, truncation } = cutsOf(steps),
): Projected[] {
  const cut = truncation ?? summary;
  const cutIndex = cut ? Math.max(outline.indexAfter(cut.at), outline.openingEnd) : outline.openingEnd;
  const usersFrom = outline.indexAfter(cut?.usersGone ?? 0);
  const thinkingFrom = outline.indexAfter(steps.findLast((step) => step.dropsThinking)?.seen.count ?? 0);
  const stubs = stubsOf(steps);

  const request: Projected[] = [];
  const addNotes = (): void => {
    for (const entry of notes(summary, truncation, pinsOf(steps))) {
      request.push({ entry, stored: undefined, index: cutIndex });
    }
  };
  outline.entries.forEach((stored, index) => {
    if (index === cutIndex) addNotes();
    if (index < cutIndex && !outlastsCut(stored, index, outline, usersFrom)) return;
    if (stored.kind === 'thinking' && index < thinkingFrom) return;
    const stub = stubs.get(stored.id);
    if (stub) stub.entry ??= withText(stored, stub.text);
    request.push({ entry: stub?.entry ?? stored, stored, index });
  });
  if (cutIndex === outline.entries.length) addNotes();
  return request;
}

/** By the id of the entry. A later step's stub replaces an earlier one's. */
function stubsOf(steps: readonly Step[]): ReadonlyMap<string, Stub> {
  let stubs = knownStubs.get(steps);
  if (!stubs) {
    stubs = new Map();
    for (const step of steps) for (const [id, text] of step.stubs ?? []) stubs.set(id, { text, entry: undefined });
    knownStubs.set(steps, stubs);
  }
  return stubs;
}

function notes(summary: Cut | undefined, truncation: Cut | undefined, pins: readonly string[]): Entry[] {
  const pinned = pins.length > 0 ? `Standing instructions that the user pinned:\n\n${pins.join('\n\n')}` : undefined;
  const note = (kind: 'summary' | 'injected', name: string, text: string | undefined): Entry[] =>
    text === undefined ? [] : [{ kind, id: `manometer:${name}:${text.length}`, text }];
  return [
    ...note('summary', `summary:${summary?.at}`, summary?.note),
    ...note('injected', `truncation:${truncation?.at}`, truncation?.note),
    ...note('injected', 'pins', pinned),
  ];
}
