import type { VNode } from 'preact';
import type { Threshold } from '../src/engine/reading';

const SYMBOLS: Readonly<Record<Threshold['name'], string>> = {
  evict: '1',
  truncate: '2',
  history: '3',
  agent: 'A',
  limit: 'L',
};

/** The sign by which a threshold is known on the gauge, the ladder and the timeline. */
export function Mark({ name, passed }: { readonly name: Threshold['name']; readonly passed: boolean }): VNode {
  return <span class={`mark ${name}${passed ? ' passed' : ''}`} data-symbol={SYMBOLS[name]} aria-hidden="true" />;
}
