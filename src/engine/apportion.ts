import { type Anchor, pruneAnchors } from './anchors';
import { createSizer } from './sizing';
import { type Context, type Entry, isFromModel } from './thread';

export interface SizedEntry {
  readonly entry: Entry;
  tokens: number;
}

/** `overheadTokens`, the entries and `unloggedTokens` are whole numbers that add up to the reading. */
export interface Apportioned {
  readonly overheadTokens: number;
  readonly entries: readonly SizedEntry[];
  /** Counted by the provider, and shown by no entry: a server-side search, an encrypted summary. */
  readonly unloggedTokens: number;
}

/** Dense text (CJK, base64) is up to this many times its size by characters. Growth beyond it came from elsewhere. */
const MOST_STRETCH = 4;
/** What the first anchor covers is a mix of many texts, and its overhead is only roughly known. */
const MOST_FIRST_STRETCH = 1.5;
/** Growth under this share of the estimate means that something older left the prompt at the same time. */
const LEAST_STRETCH = 0.4;
/** What leaves a prompt without a record, likeliest first. */
const SILENTLY_DROPPED: readonly Entry['kind'][] = ['thinking', 'result'];

/** Shares `tokens` among the entries. The difference between two anchors is the true size of what came between. */
export function apportion(context: Context, tokens: number): Apportioned {
  const size = createSizer(context.model);
  const entries = context.entries.map((entry) => ({ entry, tokens: size(entry) }));
  const overheadTokens = Math.min(context.overheadTokens, tokens);
  const available = tokens - overheadTokens;

  let previous: Anchor | undefined;
  let lastFall = 0;
  for (const anchor of comparableAnchors(context)) {
    const span = entries.slice(previous?.count ?? 0, anchor.count);
    if (!fitSpan(span, entryTokens(anchor), previous)) lastFall = previous?.count ?? 0;
    previous = anchor;
  }
  if (previous) fitSpan(entries.slice(previous.count), available, previous);
  else scale(entries, available);

  const beforeFall = entries.slice(0, lastFall);
  const suspects = SILENTLY_DROPPED.map((kind) => beforeFall.filter(({ entry }) => entry.kind === kind));
  for (const group of [...suspects, entries]) shed(group, total(entries) - available);
  return { overheadTokens, entries, unloggedTokens: available - total(entries) };
}

/** A reader's stand-in for something that the agent sends and does not log. */
export function isGuess({ kind, text, images }: Entry): boolean {
  return (kind === 'injected' || kind === 'summary') && text === '' && !images?.length;
}

/** Models count the same text differently, so only the reports of the newest one can be subtracted. */
function comparableAnchors({ anchors, digests }: Context): Anchor[] {
  const valid = pruneAnchors(anchors, digests);
  return valid.filter(({ model }) => model === valid.at(-1)?.model);
}

function entryTokens({ promptTokens, overheadTokens }: Anchor): number {
  return promptTokens - overheadTokens;
}

/** Sizes the entries that took the prompt from `start` to `endTokens`. False if that growth is too small to be theirs. */
function fitSpan(span: readonly SizedEntry[], endTokens: number, start: Anchor | undefined): boolean {
  if (!start) {
    // A guess gives way before any text that can be seen.
    shed(
      span.filter(({ entry }) => isGuess(entry)),
      total(span) - endTokens,
    );
    scale(span, Math.max(0, Math.min(endTokens, total(span) * MOST_FIRST_STRETCH)));
    return true;
  }
  const replyLength = start.reply ? start.reply.end - start.count : 0;
  const inReply = ({ entry }: SizedEntry, i: number): boolean => i < replyLength && isFromModel(entry);
  const reply = span.filter(inReply);
  const rest = span.filter((sized, i) => !inReply(sized, i));
  scale(reply, start.reply?.tokens ?? 0);
  const growth = endTokens - entryTokens(start) - total(reply);
  if (growth < total(rest) * LEAST_STRETCH) return false;
  scale(rest, Math.min(growth, total(rest) * MOST_STRETCH));
  return true;
}

function shed(group: readonly SizedEntry[], excess: number): void {
  if (excess > 0) scale(group, Math.max(0, total(group) - excess));
}

/** Rounds the running total and not each share, so that the shares add up to `tokens` exactly. */
function scale(group: readonly SizedEntry[], tokens: number): void {
  const weight = total(group);
  if (weight === 0) return;
  let seen = 0;
  let given = 0;
  for (const sized of group) {
    seen += sized.tokens;
    sized.tokens = Math.round((Math.floor(tokens) * seen) / weight) - given;
    given += sized.tokens;
  }
}

export function total(group: readonly { readonly tokens: number }[]): number {
  return group.reduce((sum, { tokens }) => sum + tokens, 0);
}
