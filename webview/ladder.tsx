import type { VNode } from 'preact';
import { exactTokens, plural, shortTokens, THRESHOLD_LABELS } from '../src/engine/format';
import type { Advice } from '../src/engine/layers/advice';
import { type Reading, type Threshold, thresholds } from '../src/engine/reading';
import type { Session } from '../src/engine/session';
import { Mark } from './mark';
import { Section } from './section';

interface LadderProps {
  readonly session: Session;
  /** Absent until the session's text has been read. */
  readonly advice: Advice | undefined;
  readonly canTrim: boolean;
}

const STANDING: Readonly<Record<Session['mode'], string>> = {
  watched: 'Advice only: this session is watched',
  managed: 'Runs on every request',
  demo: 'A demo: no agent is running',
};

const WHEN_MANAGED: Readonly<Record<Threshold['name'], string>> = {
  evict: 'Old tool output and thinking become stubs.',
  truncate: 'The oldest rounds leave the request.',
  history: 'Older history is summarized.',
  agent: 'The agent compacts by itself.',
  limit: 'Compaction runs before the request is sent.',
};

export function Ladder({ session, advice, canTrim }: LadderProps): VNode | null {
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
              {mode === 'watched' ? advice && suggestion(step.name, session, advice, canTrim) : WHEN_MANAGED[step.name]}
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

/** Nothing runs on a watched session, so each rung says what the user could do there. */
function suggestion(
  name: Threshold['name'],
  { agentName, reading }: Session,
  { evictFrees, summaryFrees }: Advice,
  canTrim: boolean,
): string {
  const about = (tokens: number): string => `about ${shortTokens(tokens)}`;
  const summary =
    summaryFrees > 0 ? `Summarize would free ${about(summaryFrees)} now.` : 'Summarize has nothing to free yet.';
  const trim = evictFrees > 0 ? `Trim would free ${about(evictFrees)} now.` : 'Trim has nothing to free yet.';
  const texts: Record<Threshold['name'], string> = {
    evict: canTrim ? trim : `Old tool output holds ${about(evictFrees)}, but this session cannot be trimmed.`,
    truncate:
      canTrim && evictFrees > 0
        ? `Trim would leave ${about(reading.tokens - evictFrees)}, with no model call.`
        : summary,
    history: summary,
    agent: `${agentName} compacts by itself.`,
    limit: 'Past this, the answer may not fit.',
  };
  return texts[name];
}
