import { expect, test } from 'vitest';
import { filesRead } from '../../src/engine/files-read';
import { findForgotten, listForgotten, pinText } from '../../src/engine/forgotten';
import { Recorder } from '../../src/engine/recorder';

const said = (kind, text) => ({ id: text, kind, text });
const round = (callId, tool, input, text, failed) => [
  { id: `${callId}c`, kind: 'call', callId, tool, text: JSON.stringify(input) },
  { id: `${callId}r`, kind: 'result', callId, text, failed },
];
const read = (callId, file_path, text, failed) => round(callId, 'Read', { file_path }, text, failed);
const brief = (items) => items.map(({ kind, label }) => `${kind}: ${label}`);

test('a summary comes first, then the messages and the files that are gone, each once', () => {
  const kept = [said('user', 'Kept'), ...read('k', 'kept.ts', 'let kept;')];
  const before = [
    said('summary', 'An older summary'),
    ...[said('user', 'Use\ntabs'), said('user', 'Use\ntabs'), said('injected', 'A reminder')],
    ...[
      ...read('1', 'a.ts', 'first half'),
      ...read('2', 'a.ts', 'second half'),
      ...read('3', 'no.ts', 'No such file', true),
    ],
    ...round('4', 'Bash', { command: 'make' }, 'built'),
    ...kept,
  ];
  const items = listForgotten(before, [said('summary', 'So far'), ...kept]);
  expect(brief(items)).toEqual(['summary: So far', 'user: Use tabs', 'file: a.ts']);
  expect(items.map(({ text }) => text).slice(1)).toEqual(['Use\ntabs', 'first half\n\nsecond half']);
  expect(items.map(pinText).slice(1)).toEqual(['Use\ntabs', expect.stringMatching(/^The file a\.ts /)]);
});

test('what is quoted whole or attached again is not forgotten, but a word that merely occurs is', () => {
  const before = [
    said('user', 'Never push to the main branch'),
    said('user', 'yes'),
    ...read('1', 'a.ts', 'export const a = 1;'),
  ];
  const after = [
    said('summary', 'Said "Never push to the main branch" yesterday'),
    said('injected', 'a.ts: export const a = 1;'),
  ];
  expect(brief(listForgotten(before, after)).slice(1)).toEqual(['user: yes']);
});

test('a result that became a stub is listed, and an encrypted summary is not', () => {
  const ran = (text) => round('1', 'Bash', { command: 'make' }, text);
  expect(listForgotten(ran('built'), [said('summary', ''), ...ran('[evicted]')])).toEqual([
    { kind: 'evicted', label: 'Bash make', text: 'built' },
  ]);
});

test('a summary that follows its record counts, and what comes after the next call does not', () => {
  const replay = (observer) => {
    const thread = new Recorder(0, observer);
    for (const summary of ['First', 'Second']) {
      thread.add(said('user', 'Use tabs'));
      thread.compact({}, []);
      thread.add(said('summary', summary));
      thread.startCall();
    }
  };
  expect(brief(findForgotten('0', replay))).toEqual(['summary: First', 'user: Use tabs']);
  expect(brief(findForgotten('1', replay))).toEqual(['summary: Second', 'user: Use tabs']);
  expect(findForgotten('2', replay)).toEqual([]);
});

test.each([
  [{ cmd: "cd src && sed -n '1,80p' a.ts; cat 'my notes.md'\nnl -ba b.ts | head" }, ['a.ts', 'my notes.md', 'b.ts']],
  [{ command: ['bash', '-lc', 'pwd && tail -n 50 "x y.log"'] }, ['x y.log']],
  [{ command: 'cat > a.ts <<EOF' }, []],
  [{ command: 'cat a.ts > b.ts' }, []],
  [{ command: 'git log | head -n 5' }, []],
  ['text(await tools.exec_command({ cmd: "cat \\"a b.ts\\"\\ncat c.ts" }));', ['a b.ts', 'c.ts']],
])('the shell call %j reads %j', (input, files) => {
  expect(filesRead({ tool: 'exec', text: typeof input === 'string' ? input : JSON.stringify(input) })).toEqual(files);
});
