import { appendFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../../src/engine/settings';
import { describeLog } from '../../../src/logs/describe';
import { LogFile, READING_TEXT_BYTES } from '../../../src/logs/log-file';
import { claude, codex } from '../agents/rows';
import { SEEDED } from '../engine/threads';
import { jsonl, placeIn, scratch, write } from '../support';

/** Looks like the rows themselves, which must not mislead a reader that does not parse. */
const TEXT = 'é {"type":"progress","uuid":"row-1","usage":{"input_tokens":1},"last_token_usage":{}}\n'.repeat(5);

const SPELLINGS = {
  compact: jsonl,
  spaced: (rows) => rows.map((row) => `${JSON.stringify(row, null, 1).replace(/\n */g, ' ')}\r\n`).join(''),
  'ids first': (rows) => jsonl(rows.map(({ timestamp, type, uuid, ...rest }) => ({ timestamp, type, uuid, ...rest }))),
};

/** Each step takes the size of the prompt, and the rows so far. */
const STEPS = {
  'Claude Code': {
    opening: () => [claude.user('start')],
    round: (tokens, id = `at-${tokens}`) => [
      claude.reply(tokens, { id, text: TEXT }),
      claude.reply(tokens, { id }),
      claude.result(TEXT),
      claude.attachment({ type: 'task_reminder' }),
    ],
    prompt: (tokens) => [claude.reply(tokens), claude.user(TEXT, { parentUuid: `before-${tokens % 7}` })],
    compact: () => [claude.boundary({ trigger: 'auto' }), claude.user(TEXT, { isCompactSummary: true })],
    other: (tokens, rows) => [claude.reply(tokens, { model: 'unlisted' }), ...rows.slice(0, 40)],
  },
  Codex: {
    opening: () => [codex.meta(), ...codex.turn('start')],
    round: (tokens) => [codex.call(), codex.output(TEXT), codex.count(tokens, { reasoning_output_tokens: 60 })],
    prompt: (tokens) => [codex.answer(TEXT), codex.count(tokens), ...codex.turn(TEXT)],
    compact: (tokens) => [codex.answer(), codex.count(tokens), codex.compacted(TEXT), codex.count(0)],
    other: () => [codex.event('thread_rolled_back', { num_turns: 2 }), ...codex.turn('again', 'unlisted')],
  },
};

function described(log, textBytes) {
  const state = log.read(textBytes);
  return { ...describeLog(log.file, state, DEFAULT_SETTINGS), calls: state.thread.calls };
}

test.each(Object.entries(STEPS))('a skimmed %s log reads like a whole one, in any spelling', (_, steps) => {
  const home = scratch();
  const open = () => new LogFile(path.join(home, 'log.jsonl'), { place: placeIn(home) });
  const step = fc.constantFrom(...Array(30).fill('round'), 'prompt', 'prompt', 'prompt', 'compact', 'fall', 'other');
  const story = fc.array(step, { minLength: 20, maxLength: 90, size: 'max' });
  const property = fc.property(story, fc.constantFrom(...Object.values(SPELLINGS)), fc.nat(), (names, spell, cut) => {
    const rows = steps.opening();
    for (const [i, name] of names.entries()) {
      rows.push(
        ...(name === 'fall'
          ? steps.round(9000 + i)
          : steps[name](20_000 + 301 * i, name === 'other' ? rows : undefined)),
      );
    }
    const written = 1 + (cut % rows.length);
    const followed = open();
    write(followed.file, spell(rows.slice(0, written)));
    followed.read(READING_TEXT_BYTES);
    appendFileSync(followed.file, spell(rows.slice(written)));

    const whole = described(open());
    expect(described(open(), READING_TEXT_BYTES)).toEqual(whole);
    expect(described(followed, READING_TEXT_BYTES)).toEqual(whole);
  });
  fc.assert(property, { ...SEEDED, numRuns: 100 });
});

test('lines of several hundred kilobytes are skimmed to the same reading', () => {
  const home = scratch();
  const open = () => new LogFile(path.join(home, 'log.jsonl'), { place: placeIn(home) });
  const text = TEXT.repeat(500);
  const round = (_, i) => [claude.reply(20_000 + i, { text }), claude.result(text.slice(i * 999)), claude.user(text)];
  write(open().file, [claude.user('start'), ...Array.from({ length: 20 }, round).flat()]);
  expect(described(open(), READING_TEXT_BYTES)).toEqual(described(open()));
});

test.each(Object.entries(STEPS))('skimming a %s log leaves out old text, in any spelling', (_, steps) => {
  const home = scratch();
  const rows = [...steps.opening(), ...Array.from({ length: 200 }, (_, i) => steps.round(20_000 + i)).flat()];
  for (const spell of Object.values(SPELLINGS)) {
    const log = new LogFile(write(path.join(home, 'log.jsonl'), spell(rows)), { place: placeIn(home) });
    const { thread } = log.read(READING_TEXT_BYTES);
    expect(thread.calls).toHaveLength(200);
    expect(thread.entries.length).toBeLessThan(100);
  }
});
