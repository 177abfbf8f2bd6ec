import { plural } from '../format';
import type { Entry } from '../thread';
import type { Draft, Edit } from './draft';
import { cutsOf, outlastsCut, type Projected } from './projection';
import { protectedTail, roundStarts } from './rounds';
import type { Cut } from './state';
import { shortLabel } from './stubs';
import { targetOf } from './target';

/** A cut before it has its note. */
export interface Place extends Omit<Cut, 'note'> {
  /** The index in the stored thread of the first entry that stays. */
  readonly index: number;
}

const MOST_LISTED = 12;
/** Older calls are not looked at for the list. */
const MOST_LOOKED_AT = 200;
const LABEL_LENGTH = 48;
const NOTE_TOKENS = 300;

/**
 * The earliest cut between rounds that frees `tokens`, or else the latest that keeps `tailTokens`.
 * Undefined where no round can go.
 */
export function placeCut(
  draft: Draft,
  request: readonly Projected[],
  tokens: number,
  tailTokens: number,
): Place | undefined {
  const { outline, gauge } = draft;
  const entries = request.map(({ entry }) => entry);
  const end = protectedTail(entries, tailTokens, gauge.size).start;
  const starts = new Set(roundStarts(entries));
  const usersFrom = firstStayingUser(draft, request);
  const floor = Math.max(outline.openingEnd, cutIndex(draft, lastCut(draft)));
  let index: number | undefined;
  let freed = 0;
  for (const [i, slot] of request.slice(0, end + 1).entries()) {
    if (!slot.stored) continue;
    if (starts.has(i) && slot.index > floor) index = slot.index;
    if (index === slot.index && freed >= tokens) break;
    if (!outlastsCut(slot.stored, slot.index, outline, usersFrom)) freed += gauge.size(slot.entry);
  }
  if (index === undefined) return undefined;
  return { index, at: outline.mark(index).count, usersGone: outline.mark(Math.min(index, usersFrom)).count };
}

/** Drops the oldest rounds of `request` until it is down to `target` tokens. */
export function planTruncation(
  draft: Draft,
  request: readonly Projected[],
  target: number,
  tailTokens: number,
): Edit | undefined {
  const place = placeCut(draft, request, draft.gauge.tokens(request) - target + NOTE_TOKENS, tailTokens);
  if (!place) return undefined;
  const { summary, truncation } = cutsOf(draft.state.steps);
  const gone = draft.inputs.entries.slice(cutIndex(draft, summary), place.index);
  const calls = gone.filter((entry) => entry.kind === 'call');
  const touched = new Set(
    calls
      .slice(-MOST_LOOKED_AT)
      .reverse()
      .map((call) => `${call.tool} ${shortLabel(targetOf(call), LABEL_LENGTH)}`.trim()),
  );
  const list = touched.size > 0 ? ` The latest: ${[...touched].slice(0, MOST_LISTED).join('; ')}.` : '';
  const note = `[Earlier rounds with ${plural(calls.length, 'tool call')} are left out here.${list} To read them: ${draft.pointer()}]`;
  return {
    cut: { at: place.at, usersGone: place.usersGone, note },
    taken: takenBy(draft, place, truncation?.note, truncation ?? summary),
  };
}

/** One step that does both. The stubs' entries come first, because their references count from there. */
export function joinEdits({ stubs, taken = [] }: Edit, truncation: Edit | undefined): Edit {
  return { stubs, cut: truncation?.cut, taken: [...taken, ...(truncation?.taken ?? [])] };
}

/** The note that the cut replaces, which leads on to older content, and the stored entries since `previous`. */
export function takenBy(draft: Draft, place: Place, replaced: string | undefined, previous: Cut | undefined): Entry[] {
  const { entries } = draft.inputs;
  const { outline } = draft;
  const from = cutIndex(draft, previous);
  const givenWay = entries
    .slice(Math.max(outline.openingEnd, outline.indexAfter(previous?.usersGone ?? 0)), from)
    .filter(({ kind }) => kind === 'user');
  const note: Entry[] = replaced === undefined ? [] : [{ kind: 'summary', id: `note:${from}`, text: replaced }];
  return [
    ...note,
    ...(place.usersGone > (previous?.usersGone ?? 0) ? givenWay : []),
    ...entries.slice(from, place.index),
  ];
}

export function cutIndex({ outline }: Draft, cut: Cut | undefined): number {
  return Math.max(outline.openingEnd, outline.indexAfter(cut?.at ?? 0));
}

function lastCut({ state }: Draft): Cut | undefined {
  return state.steps.findLast((step) => step.cut)?.cut;
}

/** User messages give way, oldest first, while they alone are too much. The opening one and the newest never do. */
function firstStayingUser(draft: Draft, request: readonly Projected[]): number {
  const { outline, gauge, room } = draft;
  const messages = request.filter(({ entry }) => entry.kind === 'user');
  // A ratio that was learned on tool results must not cost the user a message.
  const size = (entry: Entry): number => gauge.size(entry) / Math.max(1, gauge.calibration.ratio);
  let tokens = messages.reduce((total, { entry }) => total + size(entry), 0);
  let from = outline.indexAfter(lastCut(draft)?.usersGone ?? 0);
  for (const { entry, index } of messages.slice(0, -1)) {
    if (tokens <= room.userWords) break;
    if (index < outline.openingEnd) continue;
    tokens -= size(entry);
    from = index + 1;
  }
  return from;
}
