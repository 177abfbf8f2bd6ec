import { expect, test } from 'vitest';
import { loadPins, updatePins } from '../../src/store/pins';
import { scratch } from './support';

test('pins that are added at once are all kept, also after a change that failed', async () => {
  const storage = scratch();
  const update = (change) => updatePins(storage, { key: 'codex:a' }, change);
  const adding = (pin) => update((pins) => [...pins, pin]);
  await Promise.allSettled([adding('One.'), update(() => JSON.parse('')), adding('Two.')]);
  expect(await loadPins(storage, 'codex:a')).toEqual(['One.', 'Two.']);
});
