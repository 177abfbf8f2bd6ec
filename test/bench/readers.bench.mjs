// How long `status` takes, whole process, on each agent's median log and on that log many times over.
import { appendFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { isolatedNode, manometer } from './cli.mjs';
import { median } from './median.mjs';

const FACTORS = [1, 10, 100];
const RUNS = 5;
const ID = /\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?:msg|toolu|call|req)_[\w-]{8,})/g;
/** Cline's other two files only point to its messages. */
const isTranscript = ({ agent, file }) => agent !== 'cline' || file.endsWith('.messages.json');
const sizeOf = (file) => statSync(file).size;

export default async function run({ logs, scratch }) {
  const time = (action) =>
    median(
      Array.from({ length: RUNS }, () => {
        const start = performance.now();
        action();
        return performance.now() - start;
      }),
    ).toFixed(0);
  console.log(`Median of ${RUNS} runs. Node alone starts in ${time(() => isolatedNode(['-e', ''], scratch))} ms.\n`);
  console.log(
    `| Agent | ${FACTORS.map((factor) => `× ${factor}`).join(' | ')} |\n|---|${'--:|'.repeat(FACTORS.length)}`,
  );
  for (const agent of new Set(logs.map((log) => log.agent))) {
    const files = logs.filter((log) => log.agent === agent && isTranscript(log)).map(({ file }) => file);
    const usual = files.sort((a, b) => sizeOf(a) - sizeOf(b))[files.length >> 1];
    const cells = FACTORS.map((factor) => {
      const file = path.join(scratch, `longer${path.extname(usual)}`);
      writeLonger(usual, factor, file);
      const ms = time(() => {
        const [{ error }] = manometer(['status', file], scratch);
        if (error) throw new Error(`${agent} × ${factor}: ${error}`);
      });
      return `${(sizeOf(file) / 1e6).toFixed(1)} MB, ${ms} ms`;
    });
    console.log(`| ${agent} | ${cells.join(' | ')} |`);
  }
}

/** Each copy gets ids of its own, so that no reader can drop it as a repeat. */
function writeLonger(from, factor, to) {
  const text = readFileSync(from, 'utf8');
  const copies = Array.from({ length: factor }, (_, copy) => (copy === 0 ? text : text.replace(ID, `$&-${copy}`)));
  if (from.endsWith('.jsonl')) {
    writeFileSync(to, '');
    for (const copy of copies) appendFileSync(to, `${copy.trimEnd()}\n`);
    return;
  }
  const documents = copies.map((copy) => JSON.parse(copy));
  const key = documents[0].requests ? 'requests' : 'messages';
  writeFileSync(to, JSON.stringify({ ...documents[0], [key]: documents.flatMap((each) => each[key]) }, null, 2));
}
