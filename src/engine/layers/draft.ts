import { type Anchor, pruneAnchors } from '../anchors';
import type { CompactionEvent, EventKind } from '../events';
import { type Ladder, resolveLadder } from '../ladder';
import { createSizer } from '../sizing';
import type { Entry } from '../thread';
import type { LadderInputs, LadderOutcome } from './contract';
import { Gauge } from './gauge';
import { Outline } from './outline';
import { type Projected, pinsOf, project } from './projection';
import { type Archive, formatReference } from './recall';
import { type Room, roomOf, signsThinking } from './room';
import type { LadderState, Step } from './state';

/** A step before it is taken. */
export interface Edit extends Pick<Step, 'stubs' | 'cut' | 'needs' | 'pins' | 'hold'> {
  /** What it takes out of the request, in the order of the ordinals in its references. */
  readonly taken?: readonly Entry[];
}

export type Cause = Pick<CompactionEvent, 'trigger' | 'thresholdTokens'>;

/** An event's start or end, for the log channel. */
export function logLineOf({ kind, by, trigger, outcome, before, after, reason }: Omit<CompactionEvent, 'id'>): string {
  const what = `${kind} (${trigger ?? `by ${by}`})`;
  if (outcome === 'running') return `${what} started at ${before} tokens`;
  return `${what} ${outcome}: ${before} → ${after} tokens${reason ? `; ${reason}` : ''}`;
}

/** One request while the ladder works on it. The inputs are never changed. */
export class Draft {
  readonly outline: Outline;
  readonly gauge: Gauge;
  readonly ladder: Ladder;
  readonly room: Room;
  readonly signedThinking: boolean;
  readonly notices: string[] = [];
  readonly log: string[] = [];
  state: LadderState;
  request: readonly Projected[] = [];
  tokens = 0;
  /** The request may be at the limit, given the error of its estimate. */
  isAtRisk = false;

  #sizedTokens = 0;
  #anchors: readonly Anchor[];
  readonly #events: CompactionEvent[] = [];
  readonly #archives: Archive[] = [];

  constructor(readonly inputs: LadderInputs) {
    const { entries, state, anchors, model, toolTokens, budget, size = createSizer(model) } = inputs;
    this.outline = new Outline(entries);
    const { calibration } = state;
    this.gauge = new Gauge(this.outline, { anchors, calibration, model, toolTokens, size, limit: budget.inputLimit });
    this.ladder = resolveLadder(inputs.settings, budget);
    this.signedThinking = inputs.signedThinking ?? signsThinking(model);
    this.state = state;
    const matching = pruneAnchors(anchors, this.outline.digests);
    this.#anchors = anchors;
    if (matching.length < anchors.length) this.#keepAnchors(matching);
    this.#reconcile();
    const system = this.request.filter(({ entry }) => entry.kind === 'system');
    this.room = roomOf(budget.inputLimit, this.gauge.tokens(system));
  }

  /** The words that lead back to what the next step takes. */
  pointer(ordinal?: number): string {
    const eventId = String(this.state.events.length);
    return `manometer_recall ${formatReference({ scope: this.inputs.scope ?? '', eventId, ordinal })}`;
  }

  preview(kind: Step['kind'], edit: Edit): Projected[] {
    return project(this.outline, [...this.state.steps, this.#step(kind, edit)]);
  }

  start(kind: EventKind, cause: Cause): CompactionEvent {
    const event: CompactionEvent = {
      id: String(this.state.events.length),
      kind,
      by: 'manometer',
      outcome: 'running',
      inferred: false,
      before: this.tokens,
      after: this.tokens,
      measured: false,
      callIndex: this.inputs.callIndex,
      at: Date.now(),
      ...cause,
    };
    this.inputs.onEvent?.(event);
    return event;
  }

  /** Takes the step of an event that was started, and ends the event. */
  commit(event: CompactionEvent, edit: Edit): void {
    const taken = new Set(edit.taken);
    for (const { entry } of this.signedThinking ? this.request : []) if (entry.kind === 'thinking') taken.add(entry);
    this.#archives.push({ eventId: event.id, entries: [...taken] });
    this.setSteps([...this.state.steps, { ...this.#step(event.kind, edit), eventId: event.id }]);
    if (event.kind === 'history' || event.kind === 'emergency') this.#keepAnchors([]);
    this.end({ ...event, outcome: 'done', after: this.tokens, durationMs: Date.now() - (event.at ?? 0) });
  }

  /** Records how an event ended, in place of what the state held for it. */
  end(event: CompactionEvent): void {
    this.state = { ...this.state, events: this.state.events.toSpliced(Number(event.id), 1, event) };
    this.#events.push(event);
    this.log.push(logLineOf(event));
    this.inputs.onEvent?.(event);
  }

  /** Goes back to earlier steps. That edits the request too, so signed thinking cannot stay. */
  restore(steps: readonly Step[], edit: Edit): void {
    this.setSteps([...steps, this.#step('touch', edit)]);
    this.#keepAnchors([]);
  }

  setSteps(steps: Step[]): void {
    if (steps !== this.state.steps) this.state = { ...this.state, steps };
    this.request = project(this.outline, steps);
    this.#sizedTokens = this.gauge.sizedTokens(this.request);
    this.tokens = this.gauge.tokens(this.request, this.#sizedTokens);
    this.isAtRisk = this.gauge.ceiling(this.request, this.tokens) >= this.inputs.budget.inputLimit;
  }

  outcome(): LadderOutcome {
    const { request, state, notices, log } = this;
    const overheadTokens = this.room.overhead;
    return {
      request,
      state,
      notices,
      log,
      overheadTokens,
      anchors: this.#anchors,
      estimate: this.gauge.estimate(request, this.tokens),
      events: this.#events,
      archives: this.#archives,
      sent: {
        ...this.outline.mark(),
        model: this.inputs.model,
        overheadTokens,
        turn: this.inputs.entries.reduce((turns, { kind }) => turns + Number(kind === 'user'), 0),
        sizedTokens: Math.round(this.#sizedTokens),
      },
    };
  }

  #step(kind: Step['kind'], { taken: _taken, ...edit }: Edit): Step {
    return { kind, seen: this.outline.mark(), dropsThinking: this.signedThinking, ...edit };
  }

  #keepAnchors(anchors: readonly Anchor[]): void {
    this.#anchors = anchors;
    this.state = { ...this.state, calibration: this.gauge.calibration };
  }

  /** Drops the steps that the thread no longer starts with, and those of a layer that is off, and takes in new pins. */
  #reconcile(): void {
    const { outline } = this;
    const { steps } = this.state;
    const { pins = [] } = this.inputs;
    const standing = steps.flatMap((step) => {
      if (this.ladder.layer1 !== 'on' && (step.kind === 'evict' || step.kind === 'truncate')) return [];
      if (outline.startsWith(step.seen)) return [step];
      return step.needs && outline.startsWith(step.needs) ? [{ ...step, seen: step.needs }] : [];
    });
    const lapsed = steps.length - standing.length;
    if (lapsed > 0) this.log.push(`${lapsed} of ${steps.length} steps no longer apply`);
    const isSame =
      steps.every((step, i) => step === standing[i]) && JSON.stringify(pins) === JSON.stringify(pinsOf(steps));
    this.setSteps(isSame ? steps : [...standing, this.#step('touch', { pins: [...pins] })]);
  }
}
