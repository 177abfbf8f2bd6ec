import type { VNode } from 'preact';
import type { Budget } from '../src/engine/budget';
import { estimateMark, exactTokens, THRESHOLD_LABELS } from '../src/engine/format';
import { type Level, pressurePercent, type Reading, type Threshold, thresholds } from '../src/engine/reading';
import type { Session } from '../src/engine/session';
import { Mark } from './mark';

const LEVELS: Readonly<Record<Level, string>> = { calm: '', warning: 'Getting full', critical: 'Nearly full' };
/** The upper rungs lie close together, so the names point away from them. */
const NAMED_ON_THE_LEFT = new Set<Threshold['name']>(['evict', 'truncate', 'agent']);

export function Gauge({ session: { reading } }: { readonly session: Session }): VNode {
  const { budget, tokens, level } = reading;
  const used = estimateMark(reading) + exactTokens(tokens);
  const verdict = budget && tokens >= budget.inputLimit ? 'Over the limit' : LEVELS[level];
  return (
    <section id="gauge" class={level} aria-label="How full it is">
      <p class="headline">
        <strong>{budget ? `${estimateMark(reading)}${pressurePercent(reading)}%` : used}</strong>{' '}
        <span class="amount">
          {budget && `${used} of ${exactTokens(budget.inputLimit)} `}
          <span class="quiet">tokens in the next request{reading.basis === 'estimated' && ', estimated'}</span>
        </span>{' '}
        {verdict && <span class="verdict">{verdict}</span>}
      </p>
      {budget && <Scale reading={reading} budget={budget} />}
    </section>
  );
}

function Scale({ reading, budget }: { readonly reading: Reading; readonly budget: Budget }): VNode {
  const { window, inputLimit, outputReserve, safetyReserve } = budget;
  const share = (tokens: number): string => `${100 * Math.min(1, tokens / window.tokens)}%`;
  const marks = thresholds(reading);
  const agent = marks.find(({ name }) => name === 'agent');
  const rungs = marks.filter((mark) => mark !== agent);
  const key = [
    ['used', 'Used', reading.tokens],
    ['free', 'Free', Math.max(0, inputLimit - reading.tokens)],
    ['safety', 'Safety reserve', safetyReserve.tokens],
    ['output', 'Output reserve', outputReserve.tokens],
    ['window', 'Window', window.tokens],
  ] as const;
  const flag = ({ name, tokens }: Threshold, i: number, row: readonly Threshold[]): VNode => {
    const leads = NAMED_ON_THE_LEFT.has(name);
    const [from, to] = leads ? [row[i - 1]?.tokens ?? 0, tokens] : [tokens, row[i + 1]?.tokens ?? window.tokens];
    return (
      <div key={name} class={leads ? 'flag leads' : 'flag'} style={{ left: share(from), width: share(to - from) }}>
        <Mark name={name} passed={reading.tokens >= tokens} />
        <span>{THRESHOLD_LABELS[name]}</span>
      </div>
    );
  };
  return (
    <>
      <div class="scale" aria-hidden="true">
        {agent && <div class="flags">{flag(agent, 0, [agent])}</div>}
        <div class="track">
          <div class="fill safety" style={{ right: share(outputReserve.tokens), width: share(safetyReserve.tokens) }} />
          <div class="fill output" style={{ right: 0, width: share(outputReserve.tokens) }} />
          <div class="fill used" style={{ width: share(reading.tokens) }} />
          {marks.map(({ name, tokens }) => (
            <div key={name} class={`tick ${name}`} style={{ left: share(tokens) }} />
          ))}
        </div>
        <div class="flags">{rungs.map(flag)}</div>
      </div>
      <ul class="key">
        {key.map(([name, label, tokens]) => (
          <li key={name}>
            {name !== 'window' && <span class={`swatch ${name}`} />}
            <span class="quiet">{label}</span> {exactTokens(tokens)}
          </li>
        ))}
      </ul>
    </>
  );
}
