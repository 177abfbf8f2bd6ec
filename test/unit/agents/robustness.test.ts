import { appendFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { AGENTS } from '../../../src/agents';
import { DEFAULT_SETTINGS } from '../../../src/engine/settings';
import { describeLog } from '../../../src/logs/describe';
import { LogFile } from '../../../src/logs/log-file';
import { fixture, jsonl, placeIn, scratch } from '../support';

/** FUZZ_RUNS=5000 FUZZ_SEED=2 makes a longer hunt. */
const FUZZ = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 60) };
const REFUSALS = /^(not the log of a known agent|the file is empty|part of a Cline session)/;
const ODD_VALUES = [undefined, null, true, 0, -1, 0.5, 1e308, 2 ** 53 - 1, '', '__proto__', '\ud800', [], [null], {}];

const LOGS = readdirSync(fixture(''), { recursive: true })
  .map((name) => name.split(path.sep))
  .filter(([id, name]) => AGENTS.some((agent) => agent.id === id) && /\.jsonl?$/.test(name));

/** A copy of the log among its companions, in a folder whose name is not ASCII. */
function copyOf(id, name) {
  const home = scratch();
  const dir = path.join(home, 'prøjekt 日本語');
  cpSync(fixture(id), dir, { recursive: true });
  const file = path.join(dir, name);
  const text = readFileSync(file, 'utf8');
  const follow = (from = file) => {
    const log = new LogFile(from, { place: placeIn(home) });
    return () => {
      const state = log.read();
      const { id, title, lastUserAt, reading } = describeLog(from, state, DEFAULT_SETTINGS);
      return { id, title, lastUserAt, reading, calls: state.thread.calls, entries: state.thread.entries };
    };
  };
  const read = (content) => {
    writeFileSync(file, content);
    return follow()();
  };
  return { file, text, follow, read, clean: follow(fixture(`${id}/${name}`))() };
}

/** Every place in a JSON value, as its container and key. */
function slotsOf(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...slotsOf(value[key])]);
}

/** Replaces a value, or drops, repeats or swaps an item of a list, be that a row or something inside one. */
function mutate(rows, edits) {
  const slots = slotsOf(rows);
  const items = slots.filter(([container]) => Array.isArray(container));
  const numbers = slots.filter(([container, key]) => typeof container[key] === 'number');
  for (const [kind, a, b] of edits) {
    const among = [slots, numbers, items, items, items][kind];
    const [container, key] = among[a % among.length] ?? [[], 0];
    const other = b % (container.length || 1);
    if (kind < 2) container[key] = structuredClone(ODD_VALUES[b % ODD_VALUES.length]);
    else if (kind === 2) container.splice(key, 1 + (b % 4));
    else if (kind === 3) container.splice(other, 0, structuredClone(container[key]));
    else [container[key], container[other]] = [container[other], container[key]];
  }
  return rows.map((row) => row ?? null);
}

function expectSound(read) {
  let session: ReturnType<typeof read>;
  try {
    session = read();
  } catch (error) {
    expect(error.message).toMatch(REFUSALS);
    return;
  }
  const unsound = slotsOf([session.reading, session.calls]).filter(([container, key]) => {
    const value = container[key];
    return typeof value === 'number' && !(Number.isFinite(value) && (value >= 0 || key === 'tailTokens'));
  });
  expect(unsound.map(([container, key]) => `${key}: ${container[key]}`)).toEqual([]);
}

describe.each(LOGS)('%s/%s', (id, name) => {
  const hasLines = name.endsWith('.jsonl');

  test('reads the same with CRLF, a BOM, blank lines or no final newline', () => {
    const { text, read, clean } = copyOf(id, name);
    const spellings = [
      text,
      text.replaceAll('\n', '\r\n'),
      `\ufeff${text}`,
      `\n${text.replaceAll('\n', '\n \n')}`,
      text.trimEnd(),
    ];
    for (const spelling of spellings) expect(read(spelling)).toEqual(clean);
  });

  test.runIf(hasLines)('reads in pieces as it reads whole', () => {
    const { file, text, follow, clean } = copyOf(id, name);
    const bytes = Buffer.from(text);
    const property = fc.property(fc.array(fc.nat(bytes.length), { minLength: 12, maxLength: 24 }), (cuts) => {
      writeFileSync(file, '');
      const read = follow();
      let from = 0;
      for (const to of [...cuts.sort((a, b) => a - b), bytes.length]) {
        appendFileSync(file, bytes.subarray(from, to));
        from = to;
        expectSound(read);
      }
      expect(read()).toEqual(clean);
    });
    fc.assert(property, { ...FUZZ, numRuns: FUZZ.numRuns / 20 });
  });

  test('gives sound figures or a clear refusal when it is mutated, reordered or cut', () => {
    const { text, read } = copyOf(id, name);
    const place = fc.noBias(fc.nat());
    const edits = fc.array(fc.tuple(fc.nat(4), place, place), { minLength: 1, maxLength: 40, size: 'max' });
    const property = fc.property(edits, fc.option(place, { freq: 2 }), (chosen, cut) => {
      const rows = (hasLines ? text.trim().split('\n') : [text]).map((line) => JSON.parse(line));
      const mutated = jsonl(mutate(rows, chosen));
      expectSound(() => read(cut === null ? mutated : mutated.slice(0, cut % (mutated.length + 1))));
    });
    fc.assert(property, FUZZ);
  });
});
