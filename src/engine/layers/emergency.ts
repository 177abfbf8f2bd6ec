import type { Entry } from '../thread';
import { joinEdits, planTruncation } from './cut';
import type { Draft, Edit } from './draft';
import type { Projected } from './projection';
import { halfway } from './room';
import { argumentsStub, clip, withText } from './stubs';
import { targetOf } from './target';

type Kinds = readonly Entry['kind'][];

/** What is clipped next, once clipping the kinds before it is not enough. */
const RESULTS: Kinds = ['result'];
const ALL_BUT_USER: Kinds = [...RESULTS, 'call', 'assistant', 'injected', 'summary'];
const EVERYTHING: Kinds = [...ALL_BUT_USER, 'user'];
/** The share of the space left that clipped entries take, so that the next rounds find room. */
const CLIPPED_SHARE = 0.4;
const NOTICE_TOKENS = 50;

/**
 * The last resort, to get under `limit`: the oldest rounds go, also from the protected tail. Where the newest round
 * cannot fit even so, its largest entries keep their head and tail, and old rounds go only if that is not enough.
 */
export function planEmergency(draft: Draft, limit: number): Edit {
  const { gauge, room } = draft;
  const bare = draft.preview('emergency', planTruncation(draft, draft.request, 0, 0) ?? {});
  const bareWith = (edit: Edit): Projected[] => {
    const stubs = new Map(edit.stubs);
    return bare.map((slot) => {
      const text = slot.stored && stubs.get(slot.stored.id);
      return text === undefined ? slot : { ...slot, entry: withText(slot.entry, text) };
    });
  };

  let clips: Edit = gauge.ceiling(bare) < limit ? {} : planClips(draft, bare, RESULTS, limit);
  if (gauge.ceiling(bareWith(clips)) >= limit) clips = planClips(draft, bare, ALL_BUT_USER, limit);
  // The user's words are not cut for a margin of error, nor on a guess at the provider's real limit.
  if (gauge.tokens(bareWith(clips)) >= room.limit) clips = planClips(draft, bare, EVERYTHING, room.limit);

  const clipped = draft.preview('emergency', clips);
  const aim = halfway(room, limit);
  const isRelieved = clips.stubs?.length && gauge.tokens(clipped) < (aim + limit) / 2 && gauge.ceiling(clipped) < limit;
  if (isRelieved) return clips;
  // With a large overhead, halfway is itself within the margin of error.
  const margin = gauge.ceiling(bareWith(clips)) - gauge.tokens(bareWith(clips));
  const downTo = (target: number): Edit => joinEdits(clips, planTruncation(draft, clipped, target, 0));
  const edit = downTo(Math.min(aim, limit - 2 * margin));
  return gauge.ceiling(draft.preview('emergency', edit)) < limit ? edit : downTo(0);
}

/** Clips the largest entries of some kinds to one size, the largest at which they fit together. */
function planClips(draft: Draft, request: readonly Projected[], kinds: Kinds, limit: number): Edit {
  const { gauge } = draft;
  const isOpen = ({ stored }: Projected): boolean => stored !== undefined && kinds.includes(stored.kind);
  const rest = request.filter((slot) => !isOpen(slot));
  const open = request.filter(isOpen).sort((a, b) => gauge.size(a.entry) - gauge.size(b.entry));
  const space = limit - gauge.ceiling(rest);
  // Where the rest uses up the margin of error by itself, only the estimate is left to go by.
  let left = CLIPPED_SHARE * (space > 0 ? space : limit - gauge.tokens(rest));
  const stubs: [string, string][] = [];
  const taken: Entry[] = [];
  for (const [i, { entry, stored = entry }] of open.entries()) {
    const share = Math.max(0, left / (open.length - i));
    const text = gauge.size(entry) > share ? clipTo(draft, stored, share, draft.pointer(taken.length + 1)) : undefined;
    const tokens = gauge.size(text === undefined ? entry : withText(stored, text));
    left -= Math.min(tokens, gauge.size(entry));
    if (text === undefined || tokens >= gauge.size(entry)) continue;
    stubs.push([stored.id, text]);
    taken.push(stored);
  }
  return { stubs, taken };
}

function clipTo({ gauge }: Draft, entry: Entry, tokens: number, pointer: string): string {
  if (entry.kind === 'call') return argumentsStub(entry, targetOf(entry), pointer);
  const { text } = entry;
  const sizeOf = (other: string): number => gauge.size(withText(entry, other));
  const withoutImages = `${text}\n[images left out to fit; ${pointer}]`;
  if (entry.images?.length && sizeOf(withoutImages) <= tokens) return withoutImages;
  // The ends of a text may be denser than its middle.
  for (let length = (text.length * (tokens - NOTICE_TOKENS)) / (sizeOf(text) || 1); ; length *= 0.8) {
    const clipped = clip(text, length, `the middle of ${text.length} chars is left out to fit; ${pointer}`);
    if (length < 2 || sizeOf(clipped) <= tokens) return clipped;
  }
}
