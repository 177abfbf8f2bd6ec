import fc from 'fast-check';
import { expect, test } from 'vitest';
import { identify } from '../../../src/managed/identify';

const entry = fc.record({
  kind: fc.constantFrom('user', 'thinking', 'call', 'result'),
  text: fc.constantFrom('a', 'a ', 'b'),
  callId: fc.constant('call_0'),
  id: fc.constant(''),
});
const change = fc.record({
  cut: fc.nat(4),
  dropsThinking: fc.boolean(),
  added: fc.array(entry, { maxLength: 6 }),
  isKept: fc.boolean(),
});

test('ids are unique, and do not depend on what the host sent before', () => {
  const property = fc.property(fc.array(change, { maxLength: 12 }), (changes) => {
    let known = [];
    for (const { cut, dropsThinking, added, isKept } of changes) {
      const remaining = known.slice(0, known.length - cut).filter(({ kind }) => !dropsThinking || kind !== 'thinking');
      const sent = [...remaining.map((earlier) => ({ ...earlier, id: '' })), ...added];
      const named = identify(sent, known);
      expect(named).toEqual(identify(sent, []));
      expect(new Set(named.map(({ id }) => id)).size).toBe(sent.length);
      if (isKept) known = named;
    }
  });
  fc.assert(property, { seed: 4, numRuns: 300 });
});
