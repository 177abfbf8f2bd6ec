import * as v from 'valibot';
import { expect, test } from 'vitest';
import { Action } from '../../../src/editor/panel/protocol';

test.each([
  null,
  'compact',
  { type: 'deleteStoredData' },
  { type: 'compact' },
  { type: 'compact', key: ['a'] },
  { type: 'showForgotten', key: 'a' },
])('%j is not an action of the page', (message) => {
  expect(v.is(Action, message)).toBe(false);
});

test('the page cannot choose a remedy or a focus for the user', () => {
  const message = { type: 'compact', key: 'a', remedy: 'summarize', focus: 'anything' };
  expect(v.parse(Action, message)).toEqual({ type: 'compact', key: 'a' });
});
