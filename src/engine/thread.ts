import type { Anchor } from './anchors';
import type { StatedLimits } from './budget';
import type { CompactionEvent } from './events';

export interface ImageSize {
  readonly width: number;
  readonly height: number;
}

interface BaseEntry {
  /** Unique in its thread, and the same each time the thread is read. Changed content gets another id. */
  readonly id: string;
  readonly text: string;
  readonly images?: readonly ImageSize[];
  /** Provider tokens that `text` does not show, such as encrypted reasoning or a schema loaded by reference. */
  readonly hiddenTokens?: number;
}

/** `user` is the user's own words. What an agent adds in the user's role (reminders, attachments) is `injected`. */
export interface TextEntry extends BaseEntry {
  readonly kind: 'system' | 'user' | 'injected' | 'summary' | 'assistant' | 'thinking';
  /** An injected file or task report that is logged apart from any message, so that Trim can put a stub there. */
  readonly attached?: 'file' | 'report';
}

/** `text` holds the arguments as the model wrote them, which is JSON for most tools. */
export interface CallEntry extends BaseEntry {
  readonly kind: 'call';
  readonly callId: string;
  readonly tool: string;
}

export interface ResultEntry extends BaseEntry {
  readonly kind: 'result';
  readonly callId: string;
  readonly failed?: boolean;
}

/** One block of a request. A message with a thought and two tool calls is three entries. */
export type Entry = TextEntry | CallEntry | ResultEntry;

/** A model call whose prompt size the provider reported. */
export interface Call {
  /** Counts every call of the session from 0, also those that reported nothing. */
  readonly index: number;
  readonly promptTokens: number;
  readonly at?: number;
}

/** All that the size of the next request depends on. */
export interface Context {
  /** What the next request holds, in order. */
  readonly entries: readonly Entry[];
  /** `digests[n]` identifies the first `n` entries. See `extendDigests`. */
  readonly digests: readonly number[];
  /** Oldest first. */
  readonly anchors: readonly Anchor[];
  /** The part of each request that no entry shows: tool definitions, and a system prompt that is not logged. */
  readonly overheadTokens: number;
  readonly model: string | undefined;
  /** Something since the newest anchor could not be read, so the figure cannot count as anchored. */
  readonly hasGap?: boolean;
}

export interface Thread extends Context {
  readonly calls: readonly Call[];
  /** How many calls have started, also those that reported nothing. */
  readonly callCount?: number;
  readonly events: readonly CompactionEvent[];
  readonly stated: StatedLimits;
  /** The largest prompt reported for the current model. */
  readonly peakTokens: number;
}

export function isFromModel(entry: Pick<Entry, 'kind'>): boolean {
  return entry.kind === 'assistant' || entry.kind === 'thinking' || entry.kind === 'call';
}
