import { type SizeEntry, sumTokens } from '../sizing';
import type { CallEntry, Entry, ResultEntry } from '../thread';
import { pairCalls, protectedTail } from './rounds';
import { argumentsStub, beforeEnd, isStub, resultStub, withText } from './stubs';
import { type Target, targetOf } from './target';

export interface EvictionRules {
  readonly size: SizeEntry;
  readonly tailTokens: number;
  readonly protectedTools: readonly string[];
  /** See `signsThinking`. Other providers' reasoning stays with its calls. */
  readonly signedThinking: boolean;
  /** A large result that only ends in the protected tail keeps just that end. */
  readonly splitsResults?: boolean;
  /** The whole entry at an index, where `entries` may hold a part of it. */
  stored?(index: number): Entry | undefined;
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
const LEAST_FREED = { result: 5, call: 15 };
const LEAST_SPLIT = 500;
const SHORTEST_TEXT = 120;
const NO_TARGET: Target = { label: '', isRead: false, isPartial: false };

export function planEviction(entries: readonly Entry[], rules: EvictionRules): EvictionPlan {
  const { size } = rules;
  const pairs = pairCalls(entries);
  const tail = protectedTail(entries, rules.tailTokens, size);
  const end = tail.start + Number(rules.splitsResults === true && tail.surplus > LEAST_SPLIT);
  const found: Omit<EvictionItem, 'superseded'>[] = [];
  for (let index = 0; index < end; index++) {
    const entry = entries[index];
    if (entry?.kind !== 'call' && entry?.kind !== 'result') continue;
    if (!isWorthLookingAt(entry)) continue;
    const paired = entries[pairs.get(index) ?? index];
    const call = paired?.kind === 'call' ? paired : undefined;
    const tool = call?.tool ?? 'tool';
    if (rules.protectedTools.includes(tool)) continue;

    const tokens = size(entry);
    const target = call ? targetOf(call) : NO_TARGET;
    const ordinal = found.length + 1;
    const pointer = rules.pointer(entry, ordinal);
    const whole = rules.stored?.(index) ?? entry;
    let stub = whole.kind === 'call' ? argumentsStub(whole, target, pointer) : resultStub(whole, tool, target, pointer);
    if (index === tail.start) {
      if (entry.kind === 'call' || entry.images?.length) continue;
      stub = beforeEnd(stub, entry.text, 1 - tail.surplus / tokens);
    }
    const freedTokens = tokens - size(withText(entry, stub));
    if (freedTokens < LEAST_FREED[entry.kind]) continue;
    found.push({ entry, index, ordinal, tool, target, stub, tokens, freedTokens });
  }
  const superseded = supersededReads(entries, pairs, found[0]?.index ?? entries.length);
  const items = found
    .map((item) => ({ ...item, superseded: superseded.has(item.index) }))
    .sort((a, b) => b.tokens - a.tokens);
  const thinking = rules.signedThinking ? entries.filter(({ kind }) => kind === 'thinking') : [];
  return { items, thinking, freedTokens: freedBy(items) + sumTokens(thinking, size) };
}

function isWorthLookingAt(entry: Entry): boolean {
  return (entry.text.length > SHORTEST_TEXT || Boolean(entry.images?.length || entry.hiddenTokens)) && !isStub(entry);
}

/** The plan without the items that are to stay. */
export function keeping(plan: EvictionPlan, stays: (item: EvictionItem) => boolean): EvictionPlan {
  return {
    items: plan.items.filter((item) => !stays(item)),
    thinking: plan.thinking,
    freedTokens: plan.freedTokens - freedBy(plan.items.filter(stays)),
  };
}

function freedBy(items: readonly EvictionItem[]): number {
  return items.reduce((total, item) => total + item.freedTokens, 0);
}

/** A read is superseded by a later one of the whole file or of the same range. */
function supersededReads(entries: readonly Entry[], pairs: ReadonlyMap<number, number>, from: number): Set<number> {
  const superseded = new Set<number>();
  const readLater = new Set<string>();
  for (let index = entries.length - 1; index >= from; index--) {
    const result = entries[index];
    if (result?.kind !== 'result' || isStub(result)) continue;
    const call = entries[pairs.get(index) ?? index];
    if (call?.kind !== 'call') continue;
    const { path, isRead, isPartial } = targetOf(call);
    if (!isRead || path === undefined) continue;
    if (readLater.has(path) || readLater.has(call.text)) superseded.add(index);
    if (!result.failed) readLater.add(isPartial ? call.text : path);
  }
  return superseded;
}
