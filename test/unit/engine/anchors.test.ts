import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { extendDigests, findAnchor, pruneAnchors, retainAnchors } from '../../../src/engine/anchors';
import { estimateNext } from '../../../src/engine/estimate';
import { loadAnchors, saveAnchors } from '../../../src/store/anchors';
import { scratch, write } from '../support';
import { reported, SEEDED } from './threads';

const prompts = (count) => Array.from({ length: count }, (_, i) => 20_000 + 1000 * i);

test('after an edit or a cut, the anchor is the newest one that covers only what is unchanged', () => {
  const property = fc.property(fc.integer({ min: 1, max: 40 }), fc.nat(), fc.boolean(), (length, seed, cut) => {
    const { entries, anchors } = reported(prompts(length));
    const at = seed % length;
    const changed = cut ? entries.slice(0, at) : entries.with(at, { ...entries[at], id: 'edited' });
    const digests = extendDigests([], changed);
    expect(findAnchor({ anchors, digests })).toEqual({ anchor: anchors[at - 1], skipped: length - at });
    expect(pruneAnchors(anchors, digests)).toEqual(anchors.slice(0, at));
  });
  fc.assert(property, SEEDED);
});

test('digests extended in steps equal those made at once, and tell order and boundaries apart', () => {
  const of = (ids) => ids.map((id) => ({ id }));
  const property = fc.property(fc.array(fc.string()), fc.nat(), (ids, at) => {
    const stepwise = extendDigests(extendDigests([], of(ids.slice(0, at % (ids.length + 1)))), of(ids));
    expect(stepwise).toEqual(extendDigests([], of(ids)));
  });
  fc.assert(property, SEEDED);
  const spellings = [
    ['a', 'bc'],
    ['ab', 'c'],
    ['bc', 'a'],
  ];
  expect(new Set(spellings.map((ids) => extendDigests([], of(ids)).at(-1))).size).toBe(3);
});

test('retention keeps exactly the newest 64 and the first and last of each turn', () => {
  const property = fc.property(fc.array(fc.integer({ min: 1, max: 60 }), { maxLength: 12 }), (lengths) => {
    const turns = lengths.map((length, turn) => Array.from({ length }, (_, step) => ({ turn, step })));
    const anchors = turns.flat();
    const wanted = new Set([...anchors.slice(-64), ...turns.flatMap((turn) => [turn[0], turn.at(-1)])]);
    expect(retainAnchors(anchors)).toEqual(anchors.filter((anchor) => wanted.has(anchor)));
  });
  fc.assert(property, SEEDED);
});

test('a changed system prompt or tool list moves the reading by the difference', () => {
  const thread = reported([50_000]);
  const changed = (by) => estimateNext({ ...thread, overheadTokens: thread.overheadTokens + by });
  expect(changed(2500)).toMatchObject({ tokens: 52_500, anchorTokens: 50_000, basis: 'anchored' });
  expect(changed(-4000).tokens).toBe(46_000);
});

test('a rewind prunes the later anchors', () => {
  const thread = reported(prompts(5));
  thread.restore(thread.entries.slice(0, 2));
  expect(thread.anchors.map((anchor) => anchor.promptTokens)).toEqual([20_000, 21_000]);
  expect(estimateNext(thread)).toMatchObject({ tokens: 21_000, skippedAnchors: 0 });
});

test('anchors come back from token-anchors.json, which only its owner can read', async () => {
  const dir = path.join(scratch(), 'session');
  const { anchors } = reported(prompts(3));
  await saveAnchors(dir, anchors);
  expect(await loadAnchors(dir)).toEqual(anchors);
  if (process.platform !== 'win32') expect(statSync(path.join(dir, 'token-anchors.json')).mode & 0o777).toBe(0o600);
});

test.each(['{"version":1,"data":[{"promptTok', '{"version":1,"data":[{"promptTokens":-1}]}', ''])(
  'the damaged store %j is set aside, not overwritten',
  async (content) => {
    const dir = scratch();
    write(path.join(dir, 'token-anchors.json'), content);
    expect(await loadAnchors(dir)).toEqual([]);
    await saveAnchors(dir, []);
    const aside = readdirSync(dir).find((name) => name.includes('damaged'));
    expect(readFileSync(path.join(dir, aside), 'utf8')).toBe(content);
  },
);

test('a store from a later version is refused and stays where it is', async () => {
  const dir = scratch();
  write(path.join(dir, 'token-anchors.json'), '{"version":2,"data":{}}');
  await expect(loadAnchors(dir)).rejects.toThrow('later version');
  expect(readdirSync(dir)).toEqual(['token-anchors.json']);
});
