// How long `status` takes, whole process, on each agent's median log and on that log many times over, and its
// peak memory on very long logs.
import { appendFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { CLI, isolatedNode, manometer } from './cli.mjs';
import { median } from './median.mjs';

const FACTORS = [1, 10, 100];
const RUNS = 5;
const SIZES_MB = [100, 1000];
const PEAK_PROBE = "data:text/javascript,process.on('exit', () => console.error(process.resourceUsage().maxRSS))";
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
  printPeaks(logs, scratch);
}

/** The largest log of lines that each agent has, repeated. */
function printPeaks(logs, scratch) {
  console.log(
    `\n| Peak memory | ${SIZES_MB.map((mb) => `${mb} MB`).join(' | ')} |\n|---|${'--:|'.repeat(SIZES_MB.length)}`,
  );
  const lineLogs = logs.filter(({ file }) => file.endsWith('.jsonl')).sort((a, b) => sizeOf(a.file) - sizeOf(b.file));
  for (const [agent, largest] of new Map(lineLogs.map(({ agent, file }) => [agent, file]))) {
    const cells = SIZES_MB.map((mb) => {
      const file = path.join(scratch, 'longer.jsonl');
      writeLonger(largest, Math.ceil((mb * 1e6) / sizeOf(largest)), file);
      const { status, stderr } = isolatedNode(['--import', PEAK_PROBE, CLI, 'status', file], scratch);
      if (status !== 0) throw new Error(`${agent}, ${mb} MB: ${stderr}`);
      return `${Math.round((Number(stderr) * 1024) / 1e6)} MB`;
    });
    console.log(`| ${agent} | ${cells.join(' | ')} |`);
  }
}

/** Each copy gets ids of its own, so that no reader can drop it as a repeat. */
function writeLonger(from, factor, to) {
  const text = readFileSync(from, 'utf8');
  const copyOf = (copy) => (copy === 0 ? text : text.replace(ID, `$&-${copy}`));
  if (from.endsWith('.jsonl')) {
    const isChat = /^\{"kind": ?0,/m.test(text);
    const chat = { turns: 0 };
    writeFileSync(to, '');
    for (let copy = 0; copy < factor; copy++) {
      const lines = copyOf(copy).trimEnd();
      appendFileSync(to, `${isChat ? continueChat(chat, lines) : lines}\n`);
    }
    return;
  }
  const documents = Array.from({ length: factor }, (_, copy) => JSON.parse(copyOf(copy)));
  const key = documents[0].requests ? 'requests' : 'messages';
  writeFileSync(to, JSON.stringify({ ...documents[0], [key]: documents.flatMap((each) => each[key]) }, null, 2));
}

/** A VS Code chat's first row replaces the chat, so a plain copy would not make it longer. */
function continueChat(chat, lines) {
  const first = chat.turns;
  const shifted = (row) => {
    if (row.kind === 0) chat.turns = first + row.v.requests.length;
    if (row.kind === 0 && first > 0) return { kind: 2, k: ['requests'], v: row.v.requests };
    if (row.k?.[0] !== 'requests') return row;
    if (row.k.length > 1) return { ...row, k: row.k.with(1, first + row.k[1]) };
    const i = row.i === undefined ? chat.turns : first + row.i;
    chat.turns = i + (row.v?.length ?? 0);
    return { ...row, i };
  };
  return lines.replace(/[^\n]+/g, (line) => JSON.stringify(shifted(JSON.parse(line))));
}
