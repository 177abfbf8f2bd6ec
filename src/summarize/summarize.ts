import { setTimeout as delay } from 'node:timers/promises';
import type { CompactionEvent } from '../engine/events';
import { causeOf } from '../errors';
import type { Launch } from './agent-process';
import { checkedId } from './programs';
import { type Headless, type LoggedSession, SessionOpenError } from './summarizer';

/** The events that the log of a session shows by now. Called often, so it must be cheap. */
export type EventsOf = (id: string) => readonly CompactionEvent[];

export interface SummaryRequest {
  readonly session: LoggedSession;
  readonly focus: string;
  readonly fork: boolean;
  readonly launch: Launch;
  readonly eventsOf: EventsOf;
}

export interface Summarized {
  /** The copy's, after a fork. */
  readonly id: string;
  readonly event: CompactionEvent;
}

const LOOK_MS = 50;
/** The agent has exited by then, so this only covers the reading of its log. */
const LOG_LAG_MS = 3000;

/** Notes the summaries that a session has. The result waits for another one, until its signal aborts. */
export function expectSummary(
  eventsOf: EventsOf,
  id: string,
): (signal: AbortSignal, inSession?: string) => Promise<CompactionEvent> {
  const endedIn = (session: string): CompactionEvent[] =>
    eventsOf(session).filter(({ kind, by, outcome }) => kind === 'history' && by === 'agent' && outcome !== 'running');
  // A fork numbers its events anew, and Cline's log holds only the last one, so the time tells them apart best.
  const mark = (event: CompactionEvent): number | string => event.at ?? event.id;
  const known = new Set(endedIn(id).map(mark));
  // One that a crash left running is marked as cancelled at the next start, which says nothing about this try.
  const begun = new Set(eventsOf(id).map(mark));
  const isFresh = (event: CompactionEvent): boolean => !(event.outcome === 'done' ? known : begun).has(mark(event));
  return async (signal, inSession = id) => {
    for (;;) {
      const fresh = endedIn(inSession).findLast(isFresh);
      if (fresh) return fresh;
      signal.throwIfAborted();
      await delay(LOOK_MS);
    }
  };
}

/**
 * Has the agent compact a closed session, or a copy. Resolves only once the log shows a new summary. Throws
 * `SessionOpenError`, with nothing spent, where the agent's open process would ignore or refuse it.
 */
export async function summarize(headless: Headless, request: SummaryRequest): Promise<Summarized> {
  const { session, focus, fork, launch, eventsOf } = request;
  const id = checkedId(session.id);
  const isHeld = async (): Promise<boolean> => {
    const holder = fork ? undefined : await headless.holderOf(session);
    return holder !== undefined && !holder.unconfirmed;
  };
  if (await isHeld()) throw new SessionOpenError();

  const nextSummary = expectSummary(eventsOf, id);
  const run = await headless.compact({ id, focus, fork, launch }).catch((error: unknown) => {
    if (error instanceof SessionOpenError) throw error;
    return { id, said: causeOf(error) };
  });
  // Even a run that was stopped may have written its summary at the last moment.
  const event = await nextSummary(
    AbortSignal.timeout(launch.signal?.aborted ? LOG_LAG_MS / 10 : LOG_LAG_MS),
    run.id,
  ).catch(() => undefined);
  if (event?.outcome !== 'done') {
    launch.signal?.throwIfAborted();
    throw new Error(`The agent did not compact: ${event?.reason ?? (run.said || 'its log shows no new summary')}`);
  }
  if (await isHeld()) {
    throw new Error('The session was opened meanwhile, and may not see its summary until you close and resume it.');
  }
  return { id: run.id, event };
}
