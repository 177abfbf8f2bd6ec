import { retainAnchors } from '../anchors';
import { type EventKind, withAfter } from '../events';
import { exactTokens, plural } from '../format';
import type { Rung } from '../ladder';
import { isBetterNextCall, planBatch } from './batch';
import { CannotFitError, type Kept, type LadderInputs, type LadderOutcome } from './contract';
import { joinEdits, planTruncation } from './cut';
import { type Cause, Draft, type Edit } from './draft';
import { planEmergency } from './emergency';
import { MOST_FAILURES, planHistory, runHistory, untruncated } from './history';
import { halfway } from './room';

const MOST_CHUNKS_UNASKED = 4;
const MANUAL: Cause = { trigger: 'manual' };
const automatic = (thresholdTokens: number): Cause => ({ trigger: 'automatic', thresholdTokens });

/** Climbs the ladder for one request. Throws `CannotFitError` rather than return one at or over the input limit. */
export async function runLadder(inputs: LadderInputs): Promise<LadderOutcome> {
  const draft = open(inputs);
  const { room } = draft;
  if (room.overhead >= room.limit) throw cannotFit(draft, 'The system prompt and tools alone', room.overhead);
  if (room.isTooSmall) {
    draft.notices.push(
      `This model is too small for this agent: the system prompt and tools take ${Math.floor((100 * room.overhead) / room.limit)}% of its input limit.`,
    );
  }
  const { count } = draft.outline.mark();
  const isRepeat = draft.state.steps.some((step) => step.eventId !== undefined && step.seen.count === count);
  if (isRepeat && draft.tokens < room.limit) return draft.outcome();

  climbLayer1(draft);
  await climbLayer2(draft);
  if (inputs.signal?.aborted) return { ...draft.outcome(), request: [] };
  if (draft.isAtRisk) take(draft, 'emergency', automatic(room.limit), planEmergency(draft, room.limit));
  if (draft.tokens >= room.limit) throw cannotFit(draft, 'The parts of the request that must stay', draft.tokens);
  return draft.outcome();
}

/** For the one retry after the provider refused a request as too large. With no event, a retry would be the same request. */
export function afterOverflow(inputs: LadderInputs): LadderOutcome {
  const draft = open(inputs);
  // The estimate or the limit was wrong, so the refused size is the only limit known.
  const limit = Math.min(draft.tokens, draft.room.limit);
  take(draft, 'emergency', automatic(limit), planEmergency(draft, limit));
  return draft.outcome();
}

/** The Compact command: layer 1 whatever the pressure, however little it frees. */
export function evictNow(inputs: LadderInputs): LadderOutcome {
  const draft = open(inputs);
  if (draft.ladder.layer1 !== 'on') draft.notices.push(`Layer 1 is ${draft.ladder.layer1}.`);
  else if (!take(draft, 'evict', MANUAL, planBatch(draft))) draft.notices.push('There is nothing to evict.');
  return draft.outcome();
}

/** The Compact command: layer 2 in as many chunks as it takes. It also lets automatic tries start again. */
export async function summarizeNow(
  inputs: LadderInputs & Required<Pick<LadderInputs, 'summarize'>>,
  focus?: string,
): Promise<LadderOutcome> {
  const draft = open({ ...inputs, state: { ...inputs.state, failures: 0 } });
  const plan = planHistory(draft);
  if (plan) await runHistory(draft, plan, inputs.summarize, MANUAL, focus);
  else draft.notices.push('A summary would free nothing.');
  return draft.outcome();
}

/** What `evictNow` and `summarizeNow` would leave. Each is absent where it would free nothing. */
export function previewCompaction(inputs: LadderInputs): {
  before: number;
  evict?: { after: number };
  summary?: { after: number; calls: number };
} {
  const draft = new Draft(inputs);
  const evicted = evictNow({ ...inputs, onEvent: undefined }).events[0];
  const plan = planHistory(draft);
  return {
    before: draft.tokens,
    evict: evicted && { after: evicted.after },
    summary: plan && { after: Math.round(plan.after), calls: plan.chunks.length },
  };
}

/** Takes back the newest compaction. Its rung then waits for a batch's worth of new tokens, or for the limit. */
export function undoLast(inputs: LadderInputs): LadderOutcome {
  const draft = open(inputs);
  const { steps, events } = draft.state;
  const step = steps.findLast(({ eventId }) => eventId !== undefined);
  const event = events[Number(step?.eventId)];
  if (!event) {
    draft.notices.push('There is no compaction to undo.');
    return draft.outcome();
  }
  const earlier = steps.filter((other) => other !== step);
  draft.setSteps(earlier);
  const tokens = draft.gauge.tokens(event.kind === 'history' ? untruncated(draft) : draft.request) + draft.room.batch;
  draft.restore(earlier, { hold: { kind: event.kind, tokens } });
  draft.end({ ...event, outcome: 'undone' });
  return draft.outcome();
}

/** Anchors a request that was sent, and gives the event before it its measured figure. Zero means unknown. */
export function recordUsage(outcome: Pick<LadderOutcome, 'state' | 'anchors' | 'sent'>, promptTokens: number): Kept {
  const { state, anchors, sent } = outcome;
  if (!(promptTokens > 0)) return { state, anchors };
  const events = withAfter(state.events, promptTokens, true);
  return {
    state: events === state.events ? state : { ...state, events: [...events] },
    anchors: retainAnchors([...anchors.filter(({ count }) => count !== sent.count), { ...sent, promptTokens }]),
  };
}

function open(inputs: LadderInputs): Draft {
  const draft = new Draft(inputs);
  const { tokens, anchorTokens, tailTokens, skippedAnchors } = draft.gauge.estimate(draft.request, draft.tokens);
  const { inputLimit, outputReserve, safetyReserve } = inputs.budget;
  const skipped =
    skippedAnchors > 0 ? `, ${skippedAnchors} skipped for another prefix or model, or as implausible` : '';
  draft.log.push(
    `tokens ${tokens} (anchor ${anchorTokens ?? 'none'}${skipped}, tail ${tailTokens}), overhead ${draft.room.overhead}, ` +
      `limit ${inputLimit}, reserves ${outputReserve.tokens} + ${safetyReserve.tokens}, ` +
      `layer 1 ${draft.ladder.layer1}, rungs ${Object.values(draft.ladder.rungs).join(' / ')}`,
  );
  return draft;
}

/** A rung in tokens. An undo raises it for a while, and a request that may be at the limit has reached every rung. */
function rungOf({ ladder, state, tokens, isAtRisk }: Draft, rung: Rung): number {
  const usual = ladder.rungs[rung];
  if (usual === undefined) return Number.POSITIVE_INFINITY;
  if (isAtRisk) return Math.min(usual, tokens);
  const hold = state.steps.findLast((step) => step.kind === rung || step.hold?.kind === rung)?.hold;
  return Math.max(usual, hold?.tokens ?? 0);
}

function climbLayer1(draft: Draft): void {
  const { room, gauge } = draft;
  const evictAt = rungOf(draft, 'evict');
  let truncateAt = rungOf(draft, 'truncate');
  if (draft.tokens < Math.min(evictAt, truncateAt)) return;
  const follows = draft.state.events.findLast(({ kind }) => kind === 'evict')?.callIndex === draft.inputs.callIndex - 1;
  if (follows && draft.tokens < truncateAt) return;
  if (draft.tokens < (evictAt + truncateAt) / 2 && isBetterNextCall(draft, evictAt)) {
    draft.log.push('evict waits one call: the newest results are far more than the protected tail');
    return;
  }

  let batch = planBatch(draft, evictAt);
  // Batches that only just hold off the next rung would rewrite the cache on every call.
  const least = follows ? Math.max(room.batch, draft.tokens - halfway(room, truncateAt)) : room.batch;
  if (batch.freedTokens >= least) {
    take(draft, 'evict', automatic(evictAt), batch);
    batch = { freedTokens: 0 };
    truncateAt = rungOf(draft, 'truncate');
  } else {
    draft.log.push(`evict waits: it would free ${Math.round(batch.freedTokens)} of ${Math.round(least)} tokens`);
  }
  if (draft.tokens < truncateAt) return;

  // A batch too small to pay for the cache by itself goes with the truncation, which rewrites it anyway.
  const cut = planTruncation(draft, draft.preview('truncate', batch), halfway(room, truncateAt), room.tail);
  const edit = joinEdits(batch, cut);
  const request = draft.preview('truncate', edit);
  if (cut && gauge.tokens(request) <= draft.tokens - room.batch && gauge.ceiling(request) < room.limit) {
    take(draft, 'truncate', automatic(truncateAt), edit);
  } else {
    draft.log.push('truncate waits: the rounds that may go would not relieve the request');
  }
}

async function climbLayer2(draft: Draft): Promise<void> {
  const { summarize } = draft.inputs;
  const rung = rungOf(draft, 'history');
  const whole = untruncated(draft);
  const tokens = whole === draft.request ? draft.tokens : draft.gauge.tokens(whole);
  if (tokens < rung) return;
  const wait = (reason: string): void => void draft.log.push(`history waits at ${tokens} tokens: ${reason}`);
  if (!summarize) return wait('no summary can be made now');
  if (draft.state.failures >= MOST_FAILURES) return wait('too many failures in a row');
  const plan = planHistory(draft);
  if (!plan || plan.after > (halfway(draft.room, rung) + rung) / 2) return wait('a summary would not get near its aim');
  if (plan.chunks.length > MOST_CHUNKS_UNASKED) {
    const calls = plural(plan.chunks.length, 'model call');
    draft.notices.push(`A summary of this chat takes ${calls}. Run Compact to have it made.`);
    return wait(`it takes ${calls}`);
  }
  await runHistory(draft, plan, summarize, automatic(rung));
}

/** Takes a step unless it frees nothing. */
function take(draft: Draft, kind: EventKind, cause: Cause, { stubs, cut, taken }: Edit): boolean {
  const edit = { stubs, cut, taken };
  const frees = draft.gauge.tokens(draft.preview(kind, edit)) < draft.tokens;
  if (frees) draft.commit(draft.start(kind, cause), edit);
  return frees;
}

function cannotFit({ room }: Draft, what: string, tokens: number): CannotFitError {
  return new CannotFitError(
    `${what} take ${exactTokens(tokens)} tokens, and this model's input limit is ${exactTokens(room.limit)}. Turn off some tools, or use a model with a larger context window.`,
  );
}
