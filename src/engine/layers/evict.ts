import { type SizeEntry, sumTokens } from '../sizing';
import type { CallEntry, Entry, ResultEntry } from '../thread';
import { pairCalls, tailStart } from './rounds';
import { argumentsStub, isStub, resultStub, withText } from './stubs';
import { type Target, targetOf } from './target';

export interface EvictionRules {
  readonly size: SizeEntry;
  readonly tailTokens: number;
  readonly protectedTools: readonly string[];
  /** See `signsThinking`. Other providers' reasoning stays with its calls. */
  readonly signedThinking: boolean;
  /** The words in a stub that say how to get the content back. `ordinal` counts the items from 1, oldest first. */
  pointer(entry: Entry, ordinal: number): string;
}

/** A result, or a call's arguments, that a stub can stand for. */
export interface EvictionItem {
  readonly entry: CallEntry | ResultEntry;
  readonly index: number;
  readonly ordinal: number;
  readonly tool: string;
  readonly target: Target;
  readonly stub: string;
  readonly tokens: number;
  readonly freedTokens: number;
  /** The file was read again later. */
  readonly superseded: boolean;
}

export interface EvictionPlan {
  /** Largest first. */
  readonly items: readonly EvictionItem[];
  /** Goes whole, and all of it, as soon as anything goes. */
  readonly thinking: readonly Entry[];
  readonly freedTokens: number;
}

/** A stub that saves less is not worth what the model loses. */
const LEAST_FREED = { result: 10, call: 40 };
const NO_TARGET: Target = { label: '', isRead: false, isPartial: false };

export function planEviction(entries: readonly Entry[], rules: EvictionRules): EvictionPlan {
  const { size } = rules;
  const pairs = pairCalls(entries);
  const end = tailStart(entries, rules.tailTokens, size);
  const isSuperseded = supersededReads(entries, pairs);
  const items: EvictionItem[] = [];
  for (const [index, entry] of entries.slice(0, end).entries()) {
    if (entry.kind !== 'call' && entry.kind !== 'result') continue;
    const tokens = size(entry);
    const paired = entries[pairs.get(index) ?? index];
    const call = paired?.kind === 'call' ? paired : undefined;
    const tool = call?.tool ?? 'tool';
    if (tokens < 2 * LEAST_FREED[entry.kind] || rules.protectedTools.includes(tool) || isStub(entry)) continue;
    const target = call ? targetOf(call) : NO_TARGET;
    const ordinal = items.length + 1;
    const pointer = rules.pointer(entry, ordinal);
    const stub =
      entry.kind === 'call' ? argumentsStub(entry, target, pointer) : resultStub(entry, tool, target, pointer);
    const freedTokens = tokens - size(withText(entry, stub));
    if (freedTokens < LEAST_FREED[entry.kind]) continue;
    const superseded = entry.kind === 'result' && target.isRead && isSuperseded(index);
    items.push({ entry, index, ordinal, tool, target, stub, tokens, freedTokens, superseded });
  }
  const thinking = rules.signedThinking ? entries.filter(({ kind }) => kind === 'thinking') : [];
  items.sort((a, b) => b.tokens - a.tokens);
  return { items, thinking, freedTokens: freedBy(items) + sumTokens(thinking, size) };
}

/** The plan without the items that are to stay. */
export function keeping(plan: EvictionPlan, stays: (item: EvictionItem) => boolean): EvictionPlan {
  return {
    items: plan.items.filter((item) => !stays(item)),
    thinking: plan.thinking,
    freedTokens: plan.freedTokens - freedBy(plan.items.filter(stays)),
  };
}

/** What the next request holds from the first change on, which the provider must cache anew. */
export function rewrittenTokens(entries: readonly Entry[], plan: EvictionPlan, size: SizeEntry): number {
  const firstThinking = plan.thinking[0] ? entries.indexOf(plan.thinking[0]) : entries.length;
  const first = plan.items.reduce((least, { index }) => Math.min(least, index), firstThinking);
  return sumTokens(entries.slice(first), size) - plan.freedTokens;
}

function freedBy(items: readonly EvictionItem[]): number {
  return items.reduce((total, item) => total + item.freedTokens, 0);
}

/** A read is superseded by a later one of the whole file or of the same range. */
function supersededReads(entries: readonly Entry[], pairs: ReadonlyMap<number, number>): (index: number) => boolean {
  const superseded = new Set<number>();
  const readLater = new Set<string>();
  for (const [index, callIndex] of [...pairs].reverse()) {
    const [call, result] = [entries[callIndex], entries[index]];
    if (call?.kind !== 'call' || result?.kind !== 'result' || isStub(result)) continue;
    const { path, isRead, isPartial } = targetOf(call);
    if (!isRead || path === undefined) continue;
    if (readLater.has(path) || readLater.has(call.text)) superseded.add(index);
    if (!result.failed) readLater.add(isPartial ? call.text : path);
  }
  return (index) => superseded.has(index);
}
