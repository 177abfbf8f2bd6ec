import { type SizeEntry, sumTokens } from '../sizing';
import type { CallEntry, Entry } from '../thread';
import { reportIn } from './reports';
import { callIndexOf, protectedTail } from './rounds';
import { argumentsStub, beforeEnd, isStub, reportStub, resultStub, withText } from './stubs';
import { type Target, targetOf } from './target';

export interface EvictionRules {
  readonly size: SizeEntry;
  readonly tailTokens: number;
  readonly protectedTools: readonly string[];
  /** See `signsThinking`. Other providers' reasoning stays with its calls. */
  readonly signedThinking: boolean;
  /** Thinking is part of the protected tail, like any other entry. */
  readonly countsThinking?: boolean;
  /** A large result that only ends in the protected tail keeps just that end. */
  readonly splitsResults?: boolean;
  /** The whole entry at an index, where `entries` may hold a part of it. */
  stored?(index: number): Entry | undefined;
  /** The words in a stub that say how to get the content back. `ordinal` counts the items from 1, oldest first. */
  pointer(entry: Entry, ordinal: number): string;
}

/** A result, a report or a call's arguments, which a stub can stand for. */
export interface EvictionItem {
  readonly entry: Entry;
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
const LEAST_FREED = 5;
const LEAST_SPLIT = 100;
const SHORTEST_TEXT = 120;
/** Their results are the user's own words: answers to the agent's questions, and the verdict on its plan. */
const ASKS_THE_USER =
  /^(vscode_askQuestions|vscode_reviewPlan|AskUserQuestion|ExitPlanMode|request_user_input(_async)?)$/;
const NO_TARGET: Target = { label: '', isRead: false, isPartial: false };

export function planEviction(entries: readonly Entry[], rules: EvictionRules): EvictionPlan {
  const { size } = rules;
  const tail = protectedTail(entries, rules.tailTokens, size, rules.countsThinking);
  const end = tail.start + Number(rules.splitsResults === true && tail.surplus > LEAST_SPLIT);
  const found: Omit<EvictionItem, 'superseded'>[] = [];
  for (let index = 0; index < end; index++) {
    const entry = entries[index];
    if (!entry || !isWorthLookingAt(entry)) continue;
    const call = callOf(entries, index);
    const tool = call?.tool ?? (entry.kind === 'injected' ? reportIn(entry.text)?.tool : undefined) ?? 'tool';
    if (rules.protectedTools.includes(tool) || ASKS_THE_USER.test(tool)) continue;

    const tokens = size(entry);
    const target = call ? targetOf(call) : NO_TARGET;
    const ordinal = found.length + 1;
    const pointer = rules.pointer(entry, ordinal);
    const whole = rules.stored?.(index) ?? entry;
    let stub = stubFor(whole, tool, target, pointer);
    if (index === tail.start) {
      if (entry.kind !== 'result' || entry.images?.length) continue;
      stub = beforeEnd(stub, entry.text, 1 - tail.surplus / tokens);
    }
    const freedTokens = tokens - size(withText(entry, stub));
    // The entry's size may be measured while the stub's is estimated, which can make a longer text look smaller.
    if (freedTokens < LEAST_FREED || (stub.length >= entry.text.length && !hasUnseenContent(entry))) continue;
    found.push({ entry, index, ordinal, tool, target, stub, tokens, freedTokens });
  }
  const superseded = supersededReads(entries, found[0]?.index ?? entries.length);
  const items = found
    .map((item) => ({ ...item, superseded: superseded.has(item.index) }))
    .sort((a, b) => b.tokens - a.tokens);
  const thinking = rules.signedThinking ? entries.filter(({ kind }) => kind === 'thinking') : [];
  return { items, thinking, freedTokens: freedBy(items) + sumTokens(thinking, size) };
}

function hasUnseenContent({ images, hiddenTokens }: Entry): boolean {
  return Boolean(images?.length || hiddenTokens);
}

function isWorthLookingAt(entry: Entry): boolean {
  const { kind, text } = entry;
  const content = kind === 'injected' ? reportIn(text)?.body : (kind === 'call' || kind === 'result') && text;
  if (typeof content !== 'string') return false;
  return (content.length > SHORTEST_TEXT || hasUnseenContent(entry)) && !isStub(content);
}

/** The call that an entry is, answers or reports on. */
function callOf(entries: readonly Entry[], index: number): CallEntry | undefined {
  const entry = entries[callIndexOf(entries, index) ?? index];
  if (entry?.kind !== 'injected') return entry?.kind === 'call' ? entry : undefined;
  const callId = reportIn(entry.text)?.callId;
  return entries.findLast((other): other is CallEntry => other.kind === 'call' && other.callId === callId);
}

function stubFor(entry: Entry, tool: string, target: Target, pointer: string): string {
  if (entry.kind === 'call') return argumentsStub(entry, target, pointer);
  return entry.kind === 'result' ? resultStub(entry, tool, target, pointer) : reportStub(entry, pointer);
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
function supersededReads(entries: readonly Entry[], from: number): Set<number> {
  const superseded = new Set<number>();
  const readLater = new Set<string>();
  for (let index = entries.length - 1; index >= from; index--) {
    const result = entries[index];
    if (result?.kind !== 'result' || isStub(result.text)) continue;
    const call = entries[callIndexOf(entries, index) ?? index];
    if (call?.kind !== 'call') continue;
    const { path, isRead, isPartial } = targetOf(call);
    if (!isRead || path === undefined) continue;
    if (readLater.has(path) || readLater.has(call.text)) superseded.add(index);
    if (!result.failed) readLater.add(isPartial ? call.text : path);
  }
  return superseded;
}
