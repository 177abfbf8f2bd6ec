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

/** What one list of steps makes of entries. */
interface Slots {
  /** By the id of the entry. A later step's stub replaces an earlier one's. */
  readonly stubs: ReadonlyMap<string, string>;
  /** By the index in the thread, for as long as the same entry is there. */
  readonly made: Projected[];
}

/** Between batches every request has the same steps, and making its slots anew would take most of its time. */
const knownSlots = new WeakMap<readonly Step[], Slots>();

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
  const slots = slotsOf(steps, outline.entries.length);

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
    request.push(slotFor(slots, stored, index));
  });
  if (cutIndex === outline.entries.length) addNotes();
  return request;
}

function slotsOf(steps: readonly Step[], count: number): Slots {
  let slots = knownSlots.get(steps);
  if (!slots) {
    slots = { stubs: new Map(steps.flatMap((step) => step.stubs ?? [])), made: new Array(count) };
    // All sessions start from the same empty list, which would keep their entries alive.
    if (steps.length > 0) knownSlots.set(steps, slots);
  }
  return slots;
}

function slotFor({ stubs, made }: Slots, stored: Entry, index: number): Projected {
  const known = made[index];
  if (known?.stored === stored) return known;
  const stub = stubs.get(stored.id);
  const slot = { entry: stub === undefined ? stored : withText(stored, stub), stored, index };
  made[index] = slot;
  return slot;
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
