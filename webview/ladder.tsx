import type { VNode } from 'preact';
import { callsLeft, exactTokens, shortTokens, THRESHOLD_LABELS } from '../src/engine/format';
import { type Reading, type Threshold, thresholds } from '../src/engine/reading';
import type { Session } from '../src/engine/session';
import { expectedTokens } from '../src/summarize/expected';
import { Mark } from './mark';
import { Section } from './section';

interface LadderProps {
  readonly session: Session;
  /** Absent until the session's text has been read. */
  readonly evictFrees: number | undefined;
  readonly canTrim: boolean;
}

const STANDING: Readonly<Record<Session['mode'], string>> = {
  watched: 'Advice only: this session is watched',
  managed: 'Runs on every request',
  demo: 'A demo: no agent is running',
};

const WHEN_MANAGED: Readonly<Record<Threshold['name'], string>> = {
  evict: 'Old tool output becomes stubs, in batches.',
  truncate: 'The oldest rounds leave the request.',
  history: 'Older history is summarized.',
  agent: 'The agent compacts by itself.',
  limit: 'Compaction runs before the request is sent.',
};

/** Less than this is within the error of the estimate. */
const LEAST_GAIN_TOKENS = 1000;

export function Ladder(props: LadderProps): VNode | null {
  const { session } = props;
  const { reading, mode } = session;
  const steps = thresholds(reading);
  if (steps.length === 0) return null;
  const texts = mode === 'watched' ? advice(props) : WHEN_MANAGED;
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
            <span class="what quiet">{texts[step.name]}</span>
            <span class="distance quiet">{distance(step, reading)}</span>
          </li>
        ))}
      </ol>
      {reading.ladder.layer1 === 'off' && <p class="quiet">Layer 1 is off, so nothing is evicted or truncated.</p>}
    </Section>
  );
}

function outlook({ reading, agentName, mode }: Session): string {
  if (mode === 'managed') return 'Manometer compacts this chat as it grows, to keep it under the input limit.';
  const { forecast, tokens } = reading;
  const ceiling = thresholds(reading).find(({ name }) => name === 'agent' || name === 'limit');
  if (!ceiling) return '';
  const byAgent = ceiling.name === 'agent';
  if (tokens >= ceiling.tokens)
    return byAgent ? `${agentName} is about to compact by itself.` : 'The input limit is reached.';
  const left = forecast ? callsLeft(forecast) : `${shortTokens(ceiling.tokens - tokens)} tokens`;
  const pace = forecast ? `, at ${shortTokens(forecast.tokensPerCall)} tokens a call` : '';
  return `${left} left before ${byAgent ? `${agentName} compacts by itself` : 'the input limit'}${pace}.`;
}

function distance({ tokens }: Threshold, reading: Reading): string {
  return reading.tokens >= tokens ? 'passed' : `in ${shortTokens(tokens - reading.tokens)}`;
}

/** Nothing runs on a watched session, so each rung says what the user could do there. */
function advice({ session, evictFrees, canTrim }: LadderProps): Partial<Record<Threshold['name'], string>> {
  const { agentName, reading, parentId } = session;
  const wouldFree = (remedy: string, tokens: number): string =>
    tokens < LEAST_GAIN_TOKENS
      ? `${remedy} has nothing to free yet.`
      : `${remedy} would free about ${shortTokens(tokens)} now.`;
  const history =
    parentId === undefined
      ? wouldFree('Summarize', reading.tokens - expectedTokens(reading, session.agent))
      : 'A sub-agent cannot be summarized.';
  const always = { history, agent: `${agentName} compacts by itself.`, limit: 'Past this, the answer may not fit.' };
  if (!canTrim) return { ...always, evict: 'This session cannot be trimmed.', truncate: history };
  if (evictFrees === undefined) return always;
  const trimmed = `Trim would leave about ${shortTokens(reading.tokens - evictFrees)}, with no model call.`;
  return {
    ...always,
    evict: wouldFree('Trim', evictFrees),
    truncate: evictFrees < LEAST_GAIN_TOKENS ? history : trimmed,
  };
}
