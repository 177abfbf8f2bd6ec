import { appendFileSync, closeSync, openSync, readFileSync, statSync, truncateSync, writeSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { estimateNext } from '../../../src/engine/estimate';
import { MOST_LINE_BYTES, readLines } from '../../../src/logs/lines';
import { LogFile, READING_TEXT_BYTES } from '../../../src/logs/log-file';
import { writeLargeLog } from '../../bench/status-speed-logs.mjs';
import { claude } from '../agents/rows';
import { SEEDED } from '../engine/threads';
import { cli, jsonl, placeIn, scratch, write } from '../support';

function follow(rows) {
  const home = scratch();
  const skipped = [];
  const file = write(path.join(home, 'log.jsonl'), rows);
  const log = new LogFile(file, { place: placeIn(home), onSkip: (cause) => skipped.push(cause) });
  return { file, skipped, read: () => estimateNext(log.read(READING_TEXT_BYTES).thread) };
}

test('lines of any length come whole, with their offsets', () => {
  const file = path.join(scratch(), 'lines');
  const lengths = fc.array(fc.oneof(fc.nat(9), fc.nat(300_000)), { maxLength: 8 });
  const property = fc.property(lengths, (sizes) => {
    const lines = [...sizes.map((size, i) => String(i).repeat(size)), 'last'];
    const read = Array.from(readLines(write(file, lines.join('\n'))), ({ bytes, end }) => [bytes.toString(), end]);
    expect(read.map(([line]) => line)).toEqual(lines);
    expect(read.at(-1)[1]).toBe(statSync(file).size);
  });
  fc.assert(property, { ...SEEDED, numRuns: 40 });
});

test('a 600 MB log is read under a memory cap, with all its events', () => {
  const file = path.join(scratch(), 'large.jsonl');
  const { compactions } = writeLargeLog(file, 6e6, { agent: 'codex', resultCharacters: 30_000 });
  const part = readFileSync(file);
  for (let i = 1; i < 100; i++) appendFileSync(file, part);
  const { json } = cli(['status', file, '--json'], { nodeArgs: ['--max-old-space-size=64'] });
  expect(json[0].basis).toBe('anchored');
  expect(json[0].events.filter(({ inferred }) => !inferred)).toHaveLength(100 * compactions);
});

test('a line past the limit is skipped, and the reading is an estimate until the next report', () => {
  const { file, read, skipped } = follow([claude.user('hi'), claude.reply(20_000)]);
  truncateSync(file, statSync(file).size + MOST_LINE_BYTES + 1);
  appendFileSync(file, '\n');
  expect(read()).toMatchObject({ tokens: 20_100, basis: 'estimated' });
  appendFileSync(file, jsonl([claude.reply(30_000)]));
  expect(read()).toMatchObject({ tokens: 30_100, basis: 'anchored' });
  expect(skipped).toEqual(['a line is over the 64 MiB limit']);
});

test('100 appends read only their own bytes', () => {
  const { file, read, skipped } = follow([claude.user('x'.repeat(3000)), claude.reply(20_000)]);
  read();
  // Damage in the middle of what was read would show if it were read again.
  const fd = openSync(file, 'r+');
  writeSync(fd, '\n', 1500);
  closeSync(fd);
  for (let i = 1; i <= 100; i++) {
    appendFileSync(file, jsonl([claude.reply(20_000 + i)]));
    expect(read().anchorTokens).toBe(20_000 + i);
  }
  expect(skipped).toEqual([]);
});

test('a file that was replaced is read from its start', () => {
  const { file, read } = follow([claude.user('hi'), claude.reply(90_000)]);
  read();
  write(file, [claude.user('another session'), claude.reply(0), claude.reply(0)]);
  expect(read().anchorTokens).toBeUndefined();
});
