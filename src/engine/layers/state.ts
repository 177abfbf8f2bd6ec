import * as v from 'valibot';
import type { CompactionEvent } from '../events';

const whole = v.pipe(v.number(), v.integer(), v.minValue(0));
const KINDS = ['evict', 'truncate', 'history', 'emergency'] as const;

/** Names a prefix of a thread by the ids of its lasting entries. See `Outline`. */
const MarkSchema = v.object({ count: whole, digest: v.number() });

const CutSchema = v.object({
  /** How many lasting entries lie before the cut. */
  at: whole,
  /** Of the user's messages before the cut, those among this many lasting entries have given way. */
  usersGone: whole,
  /** Stands in the request for what left it. */
  note: v.string(),
});

const StepSchema = v.object({
  /** A `touch` is an edit that is no compaction: the pins changed, or another step ceased to apply. */
  kind: v.picklist([...KINDS, 'touch']),
  eventId: v.optional(v.string()),
  /** The thread as it was. The step applies for as long as the thread starts with it. */
  seen: MarkSchema,
  /** A summary is paid for, so it outlives a rewind that leaves this shorter prefix alone. */
  needs: v.optional(MarkSchema),
  dropsThinking: v.boolean(),
  /** Pairs of an entry's id and the text that stands for it. */
  stubs: v.optional(v.array(v.tuple([v.string(), v.string()]))),
  cut: v.optional(CutSchema),
  pins: v.optional(v.array(v.string())),
  /** After an undo, that rung waits for this many tokens. */
  hold: v.optional(v.object({ kind: v.picklist(KINDS), tokens: v.number() })),
});

const EventSchema: v.GenericSchema<CompactionEvent> = v.object({
  id: v.string(),
  kind: v.picklist(KINDS),
  by: v.picklist(['agent', 'manometer']),
  trigger: v.optional(v.picklist(['manual', 'automatic'])),
  outcome: v.picklist(['running', 'done', 'failed', 'cancelled', 'undone']),
  inferred: v.boolean(),
  before: v.number(),
  after: v.number(),
  measured: v.boolean(),
  callIndex: whole,
  at: v.optional(v.number()),
  durationMs: v.optional(v.number()),
  thresholdTokens: v.optional(v.number()),
  spentTokens: v.optional(v.number()),
  reason: v.optional(v.string()),
});

/** Provider tokens are `offset + ratio × sized tokens`. */
const CalibrationSchema = v.object({
  model: v.optional(v.string()),
  ratio: v.number(),
  offset: v.number(),
  /** The thread on which it was measured. */
  seen: v.optional(MarkSchema),
});

export const LadderStateSchema = v.object({
  /** Oldest first. */
  steps: v.array(StepSchema),
  /** An event's id is its index. */
  events: v.array(EventSchema),
  /** Summaries that failed in a row. */
  failures: whole,
  /** What the anchors had shown when they were last pruned. */
  calibration: v.optional(CalibrationSchema),
});

export type Mark = v.InferOutput<typeof MarkSchema>;
export type Cut = v.InferOutput<typeof CutSchema>;
export type Step = v.InferOutput<typeof StepSchema>;
export type Calibration = v.InferOutput<typeof CalibrationSchema>;
/** Plain JSON, and never changed in place: a function that changes nothing returns the same object. */
export type LadderState = v.InferOutput<typeof LadderStateSchema>;

export const EMPTY_STATE: LadderState = { steps: [], events: [], failures: 0 };
