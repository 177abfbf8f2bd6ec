import { readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { Tiktoken } from 'js-tiktoken/lite';
import o200k from 'js-tiktoken/ranks/o200k_base';
import { expect, test } from 'vitest';
import { countTokens } from '../../src/tokenizer';
import { SEEDED } from './engine/threads';
import { ROOT } from './support';

const stock = new Tiktoken(o200k);
const exactly = (text) => stock.encode(text, [], []).length;
const source = readFileSync(path.join(ROOT, 'src/engine/recorder.ts'), 'utf8');

test("the count is that of js-tiktoken's own encoder", () => {
  for (const text of [source, '', 'a <|endoftext|> b', 'lone \ud83d half', '日本語のテキスト 🎉']) {
    expect(countTokens(text)).toBe(exactly(text));
  }
  const property = fc.property(
    fc.string({ unit: 'binary', maxLength: 30 }),
    (text) => countTokens(text) === exactly(text),
  );
  fc.assert(property, SEEDED);
});

test('a long text is sampled, to within a few percent', () => {
  expect(countTokens(source.repeat(300)) / (300 * exactly(source))).toBeCloseTo(1, 1);
});

test('a megabyte without a break is counted, which the stock encoder never finishes', () => {
  expect(countTokens('a'.repeat(1e6))).toBe(1e6 / 8);
  const words = '漢字仮名交じり文';
  expect(countTokens(words.repeat(1e5)) / (1e4 * exactly(words.repeat(10)))).toBeCloseTo(1, 1);
});
