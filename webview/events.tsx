import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { CompactionEvent } from '../src/engine/events';
import { exactTokens, oneLine, plural } from '../src/engine/format';
import type { Session } from '../src/engine/session';
import { eventChange, eventName, eventResult, joined, moment } from './event-text';
import { send } from './host';
import { Section } from './section';
import { Spinner } from './toolkit';

const FIRST_CARDS = 12;

export function Events({ session }: { readonly session: Session }): VNode {
  const { events } = session.reading;
  const [showsAll, setShowsAll] = useState(false);
  const newest = events.findLast(({ outcome }) => outcome === 'done');
  return (
    <Section id="events" title="What happened before" aside={events.length > 0 ? plural(events.length, 'event') : ''}>
      {events.length === 0 ? (
        <p class="quiet">Nothing has been compacted in this session.</p>
      ) : (
        <ol>
          {events
            .slice(showsAll ? 0 : -FIRST_CARDS)
            .reverse()
            .map((event) => (
              <Card key={event.id} session={session} event={event} isNewest={event === newest} />
            ))}
        </ol>
      )}
      {events.length > FIRST_CARDS && (
        <button type="button" class="link" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? 'Show only the newest' : `Show all ${events.length}`}
        </button>
      )}
    </Section>
  );
}

interface CardProps {
  readonly session: Session;
  readonly event: CompactionEvent;
  readonly isNewest: boolean;
}

function Card({ session: { key, mode, agentName }, event, isNewest }: CardProps): VNode {
  const { id, outcome, inferred, kind, by, before, after } = event;
  const isDone = outcome === 'done';
  return (
    <li class={`event ${outcome}${inferred ? ' inferred' : ''}`}>
      <div class="line">
        <h3>{eventName(event)}</h3>
        {inferred && <span class="tag">Inferred</span>}
        <span class="when quiet">{moment(event.at)}</span>
      </div>
      <p class="line">
        <span class="change">{eventChange(event)}</span>{' '}
        <strong class="result">
          {outcome === 'running' && <Spinner />}
          {eventResult(event)}
        </strong>
      </p>
      {isDone && (
        <div class="left-over">
          <div style={{ width: `${100 * Math.min(1, after / before)}%` }} />
        </div>
      )}
      <p class="quiet">{inferred ? 'The log does not say why the prompt shrank.' : facts(event, agentName)}</p>
      {event.reason && <p>{oneLine(event.reason, 300)}</p>}
      {isDone && !inferred && (
        <p class="links">
          <button type="button" class="link" onClick={() => send({ type: 'showForgotten', key, eventId: id })}>
            Show what was {kind === 'history' ? 'forgotten' : 'evicted'}
          </button>
          {isNewest && mode === 'managed' && by === 'manometer' && (
            <button type="button" class="link" onClick={() => send({ type: 'undoCompaction', key })}>
              Undo
            </button>
          )}
        </p>
      )}
    </li>
  );
}

function facts({ by, trigger, thresholdTokens, durationMs, spentTokens }: CompactionEvent, agentName: string): string {
  return joined([
    `By ${by === 'agent' ? agentName : 'Manometer'}`,
    trigger,
    thresholdTokens !== undefined && `threshold ${exactTokens(thresholdTokens)}`,
    durationMs !== undefined &&
      durationMs >= 100 &&
      `took ${(durationMs / 1000).toFixed(durationMs < 10_000 ? 1 : 0)} s`,
    spentTokens !== undefined && `${plural(spentTokens, 'token')} spent`,
  ]);
}
