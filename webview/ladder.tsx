import type { VNode } from 'preact';
import type { Detail } from '../src/engine/detail';
import { exactTokens, plural, shortTokens, THRESHOLD_LABELS } from '../src/engine/format';
import { type Reading, type Threshold, thresholds } from '../src/engine/reading';
import type { Session } from '../src/engine/session';
import { Mark } from './mark';
import { Section } from './section';

interface LadderProps {
  readonly session: Session;
  readonly detail: Detail | undefined;
}

const STANDING: Readonly<Record<Session['mode'], string>> = {
  watched: 'Advice: Manometer only watches',
  managed: 'Runs on every request',
  demo: 'A demo: no agent is running',
};

const WHEN_MANAGED: Readonly<Record<Threshold['name'], string>> = {
  evict: 'Old tool results, bulky arguments and thinking become stubs.',
  truncate: 'The oldest rounds leave the request.',
  history: 'Older history is summarized.',
  agent: 'The agent compacts by itself.',
  limit: 'Compaction runs before the request is sent.',
};

export function Ladder({ session, detail }: LadderProps): VNode | null {
  const { reading, mode } = session;
  const steps = thresholds(reading);
  if (steps.length === 0) return null;
  const next = steps.find(({ tokens }) => tokens > reading.tokens);
  return (
    <Section id="ladder" title="What happens next" aside={STANDING[mode]}>
      <p class="outlook">{outlook(session)}</p>
      <ol>
        {steps.map((step) => (
          <li key={step.name} data-rung={step.name} aria-current={step === next ? 'step' : undefined}>
            <Mark name={step.name} passed={reading.tokens >= step.tokens} />
            <span class="name">{THRESHOLD_LABELS[step.name]}</span>
            <span class="figure">{exactTokens(step.tokens)}</span>
            <span class="what quiet">
              {mode === 'managed' ? WHEN_MANAGED[step.name] : advice(step, session, detail)}
            </span>
            <span class="distance quiet">{distance(step, reading)}</span>
          </li>
        ))}
      </ol>
      {reading.ladder.layer1 === 'off' && <p class="quiet">Layer 1 is off, so nothing is evicted or truncated.</p>}
    </Section>
  );
}

function outlook({ reading, agentName }: Session): string {
  const { forecast, tokens } = reading;
  const ceiling = thresholds(reading).find(({ name }) => name === 'agent' || name === 'limit');
  if (!ceiling) return '';
  const byAgent = ceiling.name === 'agent';
  if (tokens >= ceiling.tokens)
    return byAgent ? `${agentName} is about to compact by itself.` : 'The input limit is reached.';
  const left = forecast?.callsLeft
    ? `About ${plural(forecast.callsLeft, 'call')}`
    : `${shortTokens(ceiling.tokens - tokens)} tokens`;
  const pace = forecast ? `, at ${shortTokens(forecast.tokensPerCall)} tokens a call` : '';
  return `${left} left before ${byAgent ? `${agentName} compacts by itself` : 'the input limit'}${pace}.`;
}

function distance({ tokens }: Threshold, reading: Reading): string {
  return reading.tokens >= tokens ? 'passed' : `in ${shortTokens(tokens - reading.tokens)}`;
}

function advice({ name }: Threshold, _session: Session, _detail: Detail | undefined): string {
  return WHEN_MANAGED[name];
}
