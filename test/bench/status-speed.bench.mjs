import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { npmPackages } from '../../scripts/lib/cache.mjs';
import { CLI, isolatedNode } from './cli.mjs';
import { median } from './median.mjs';
import { filler, fillFile, writeLargeLog } from './status-speed-logs.mjs';

const MB = 1e6;
const RUNS = 7;
const APPENDS = 200;
const CCSTATUSLINE = '2.2.30';
const SOURCE = path.resolve(import.meta.dirname, '../../src');

/** Times `status` beside ccstatusline, then measures its memory and the cost of an append. */
export default async function statusSpeed({ logs, scratch }) {
  const installed = await npmPackages('ccstatusline', { ccstatusline: CCSTATUSLINE });
  const peer = path.join(installed, 'node_modules/ccstatusline/dist/ccstatusline.js');
  const file = path.join(scratch, 'session.jsonl');

  const times = {};
  for (const agent of ['claude-code', 'codex']) {
    const real = logs
      .filter((log) => log.agent === agent)
      .map((log) => `${readFileSync(log.file, 'utf8').trimEnd()}\n`);
    for (const [shape, write] of Object.entries(shapes(agent, real, file))) {
      write();
      times[`${agent}, ${shape}`] = race(file, agent === 'claude-code' ? peer : undefined, scratch);
    }
  }
  console.log(
    `status on a 100 MB log, whole process, median of ${RUNS} runs in turn with ccstatusline ${CCSTATUSLINE}`,
  );
  console.table(times);

  const follow = follower(scratch);
  const load = {};
  for (const agent of ['claude-code', 'codex']) {
    for (const megabytes of [1, 1000]) {
      const session = writeLargeLog(file, megabytes * MB, { agent });
      load[`${agent}, ${megabytes} MB`] = {
        'peak MB': peakMegabytes(file, scratch),
        ...appends(follow(file), file, session),
      };
    }
  }
  rmSync(file);
  console.log(
    `Peak memory of status with the tokenizer, and the reading after each of ${APPENDS} appended tool rounds`,
  );
  console.table(load);
}

function shapes(agent, real, file) {
  const midTurn = (resultCharacters) => () => writeLargeLog(file, 100 * MB, { agent, resultCharacters });
  const idle = (resultCharacters) => () => appendFileSync(file, midTurn(resultCharacters)().answer());
  const joined = (texts, change) => () => {
    let count = 0;
    fillFile(file, 100 * MB, () => change(texts[count % texts.length], count++));
  };
  const withNewIds = (text, count) =>
    text.replace(/"[0-9a-f]{4}(?=[0-9a-f]{4}-[0-9a-f]{4}-)/g, `"${count.toString(16).padStart(4, '0')}`);
  const largest = real.toSorted((a, b) => b.length - a.length).slice(0, 1);
  return {
    'made up': idle(2500),
    'made up, short lines': idle(100),
    'made up, long lines': idle(400_000),
    'made up, in mid-turn': midTurn(2500),
    ...(real.length > 0 && {
      'real logs joined': joined(real, withNewIds),
      'one real log repeated': joined(largest, (text) => text),
    }),
  };
}

function race(file, peer, home) {
  const input = JSON.stringify({
    session_id: 'bench',
    transcript_path: file,
    cwd: home,
    model: { id: 'claude-opus-4-6' },
  });
  const run = (args) => {
    const start = performance.now();
    const { status, stdout, stderr } = isolatedNode(args, home, input);
    if (status !== 0) throw new Error(`${args.join(' ')} failed: ${stdout}${stderr}`);
    return { ms: performance.now() - start, stdout };
  };
  const runs = Array.from({ length: RUNS }, () => [run([CLI, 'status', file, '--json']), peer && run([peer])]);
  const [own, other] = [0, 1].map((column) => Math.round(median(runs.map((pair) => pair[column]?.ms))));
  return {
    events: JSON.parse(runs[0][0].stdout).events.length,
    'Manometer ms': own,
    ...(peer && { 'ccstatusline ms': other, ratio: Number((own / other).toFixed(2)) }),
  };
}

function peakMegabytes(file, home) {
  const probe = path.join(home, 'peak.cjs');
  writeFileSync(probe, "process.on('exit', () => console.error(process.resourceUsage().maxRSS));");
  return Math.round(Number(isolatedNode(['--require', probe, CLI, 'status', file], home).stderr) / 1024);
}

/** The steps that the monitor takes for a log that has grown. */
function follower(home) {
  const outfile = path.join(home, 'follow.cjs');
  const modules = ['logs/log-file', 'logs/describe', 'engine/settings', 'tokenizer'];
  const stdin = { contents: modules.map((name) => `export * from './${name}';`).join(''), resolveDir: SOURCE };
  buildSync({ stdin, outfile, bundle: true, platform: 'node', mainFields: ['module', 'main'] });
  const { LogFile, READING_TEXT_BYTES, describeLog, DEFAULT_SETTINGS, countTokens } = createRequire(outfile)(outfile);
  return (file) => {
    const log = new LogFile(file, { place: { home, env: {}, platform: process.platform, folders: [] } });
    return () => describeLog(file, log.read(READING_TEXT_BYTES), DEFAULT_SETTINGS, countTokens);
  };
}

function appends(read, file, session) {
  read();
  const times = Array.from({ length: APPENDS }, (_, i) => {
    appendFileSync(file, session.next(filler(4000, 1000 + i)));
    const start = performance.now();
    read();
    return performance.now() - start;
  }).sort((a, b) => a - b);
  const ms = (time) => Number(time.toFixed(2));
  return { 'append, median ms': ms(median(times)), '95th percentile ms': ms(times[Math.floor(0.95 * APPENDS)]) };
}
