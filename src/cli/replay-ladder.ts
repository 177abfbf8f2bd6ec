import type { Budget } from '../engine/budget';
import { droppedReasoning } from '../engine/estimate';
import type { EventKind } from '../engine/events';
import { CannotFitError, type Kept, type Summarize } from '../engine/layers/contract';
import { recordUsage, runLadder } from '../engine/layers/run';
import { EMPTY_STATE } from '../engine/layers/state';
import type { Observer } from '../engine/recorder';
import type { Settings } from '../engine/settings';
import { type CountText, createSizer, type SizeEntry, sumTokens } from '../engine/sizing';
import type { Entry, Thread } from '../engine/thread';
import { countWithTokenizer } from '../logs/count';
import { describeLog } from '../logs/describe';
import { LogFile } from '../logs/log-file';
import type { VerbOptions } from './verb';

/** A request as the log shows it. `toolTokens` and the sizes of its entries add up to `reported`. */
export interface LoggedCall {
  readonly reported: number;
  readonly model: string | undefined;
  readonly entries: readonly Entry[];
  readonly toolTokens: number;
  readonly size: SizeEntry;
}

/** What a managed session would have sent in place of one call. */
export interface LadderCall {
  readonly projected: number;
  /** Tokens of its prefix that equal the previous request's. */
  readonly reused: number;
  readonly actions?: readonly EventKind[];
  /** What the summary calls before it would have cost. */
  readonly summaryTokens?: number;
  /** Nothing could make it fit, as when the log does not show most of it. It counts at its reported size. */
  readonly refused?: true;
}

interface Snapshot extends Pick<Thread, 'entries' | 'model' | 'overheadTokens'> {
  /** The recorder goes on appending to `entries`. */
  readonly count: number;
  readonly reported: number;
  /** The reasoning of the answer before this call, which a log may hold only in encrypted form. */
  readonly reasoningTokens: number;
  /** The reasoning that the provider left out from this call on. */
  readonly droppedTokens: number;
}

/** How far the step between two reports may move the sizes of the entries between them. The rest is not theirs. */
const SCALE = { least: 0.5, most: 2 };

/** One for each call that reported its prompt, in order. */
export async function replayLadder(file: string, options: VerbOptions): Promise<LadderCall[]> {
  const { calls, budget } = readCalls(file, options, countWithTokenizer);
  if (!budget) throw new Error('the context window is unknown: pass --context-window');
  return simulate(calls(), budget, options.settings);
}

export function readCalls(
  file: string,
  { place, settings }: Pick<VerbOptions, 'place' | 'settings'>,
  countText: CountText,
): { calls(): Iterable<LoggedCall>; budget: Budget | undefined } {
  const snapshots = new Map<number, Snapshot>();
  let started: { thread: Thread; part: Omit<Snapshot, 'reported' | 'model' | 'overheadTokens'> } | undefined;
  const observer: Observer = {
    onCallStart: (thread) => {
      const { entries } = thread;
      const anchor = thread.anchors.at(-1);
      const reasoningTokens = anchor?.reasoningTokens ?? 0;
      const droppedTokens = anchor ? droppedReasoning(thread, anchor, entries.length) : 0;
      started = { thread, part: { entries, count: entries.length, reasoningTokens, droppedTokens } };
    },
    onReport: ({ index, promptTokens: reported }) => {
      // A reader that starts over reports its calls again.
      if (!started || snapshots.has(index)) return;
      const { thread, part } = started;
      snapshots.set(index, { ...part, reported, model: thread.model, overheadTokens: thread.overheadTokens });
    },
    onRetract: ({ index }) => snapshots.delete(index),
  };
  const log = new LogFile(file, { place, observer }).read();
  return {
    calls: () => measure([...snapshots.values()], countText),
    budget: describeLog(file, log, settings).reading.budget,
  };
}

export async function simulate(calls: Iterable<LoggedCall>, budget: Budget, settings: Settings): Promise<LadderCall[]> {
  const results: LadderCall[] = [];
  let kept: Kept = { state: EMPTY_STATE, anchors: [] };
  let previous: SentRequest | undefined;
  for (const call of calls) {
    const inputs = { ...call, ...kept, budget, settings, callIndex: results.length, summarize };
    const outcome = await runLadder(inputs).catch((error: unknown) => {
      if (!(error instanceof CannotFitError)) throw error;
    });
    if (!outcome) {
      const sent = { ...call, tokens: call.reported };
      results.push({ projected: sent.tokens, reused: reusedTokens(previous, sent, call.size), refused: true });
      previous = sent;
      continue;
    }
    const entries = outcome.request.map(({ entry }) => entry);
    const sent = { entries, tokens: Math.round(call.toolTokens + sumTokens(entries, call.size)), model: call.model };
    const spent = outcome.events.reduce((total, event) => total + (event.spentTokens ?? 0), 0);
    results.push({
      projected: sent.tokens,
      reused: reusedTokens(previous, sent, call.size),
      ...(outcome.events.length > 0 && { actions: outcome.events.map(({ kind }) => kind) }),
      ...(spent > 0 && { summaryTokens: spent }),
    });
    kept = recordUsage(outcome, sent.tokens);
    previous = sent;
  }
  return results;
}

export interface SentRequest extends Pick<LoggedCall, 'entries' | 'model'> {
  readonly tokens: number;
}

export function reusedTokens(previous: SentRequest | undefined, next: SentRequest, size: SizeEntry): number {
  if (!previous || previous.model !== next.model) return 0;
  const changed = previous.entries.findIndex(({ id }, i) => id !== next.entries[i]?.id);
  const fresh = changed < 0 ? 0 : sumTokens(next.entries.slice(changed), size);
  return Math.min(previous.tokens, Math.round(next.tokens - fresh));
}

/** Stands in for a summary of the full size that was asked for. */
const summarize: Summarize = async ({ maxTokens }) => ({ text: 'x '.repeat(maxTokens) });

/**
 * The step between two reported prompts is the true size of the entries between them. Reasoning takes its reported
 * share first: spread over the results, it would count as freed when they are evicted.
 */
function* measure(snapshots: readonly Snapshot[], countText: CountText): Generator<LoggedCall> {
  const sizes = new Map<string, number>();
  const droppedAt = new Map<string, number>();
  for (const [i, { count, reported, model, overheadTokens, ...snapshot }] of snapshots.entries()) {
    const entries = snapshot.entries.slice(0, count);
    const estimate = createSizer(model, countText);
    const { reasoningTokens, droppedTokens } = snapshot;
    const unsized = (): Entry[] => entries.filter(({ id }) => !sizes.has(id));
    const thought = reasoningTokens > 0 ? unsized().filter(({ kind }) => kind === 'thinking') : [];
    for (const { id } of thought) sizes.set(id, reasoningTokens / thought.length);
    for (const { id, kind } of droppedTokens > 0 ? entries : []) {
      if (kind === 'thinking' && !droppedAt.has(id)) droppedAt.set(id, i);
    }
    const fresh = unsized();
    const previous = snapshots[i - 1]?.reported;
    const step = previous ? reported - previous + droppedTokens - (thought.length > 0 ? reasoningTokens : 0) : 0;
    const scale = step > 0 ? Math.min(SCALE.most, Math.max(SCALE.least, step / sumTokens(fresh, estimate))) : 1;
    for (const entry of fresh) sizes.set(entry.id, scale * estimate(entry));

    const known: SizeEntry = (entry) =>
      i >= (droppedAt.get(entry.id) ?? Number.POSITIVE_INFINITY) ? 0 : (sizes.get(entry.id) ?? estimate(entry));
    // Where the agent cleared something without a record, all entries shrink alike.
    const shrink = Math.min(1, Math.max(0, reported - overheadTokens) / (sumTokens(entries, known) || 1));
    const size: SizeEntry = (entry) => (sizes.has(entry.id) ? shrink * known(entry) : estimate(entry));
    yield { reported, model, entries, size, toolTokens: reported - sumTokens(entries, size) };
  }
}
