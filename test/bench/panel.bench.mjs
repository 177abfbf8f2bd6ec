// How long the panel takes to paint a session of 10,000 calls, and to follow it.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { chromiumPath } from '../../scripts/lib/chromium.mjs';
import { claudeSession } from '../monitor/sessions.mjs';

const DIST = path.resolve(import.meta.dirname, '../../dist');
const TARGET_MS = 200;
const RUNS = 7;
/** Calls, and where the agent compacts. The last keeps every call in one context, which is the most work for the worker. */
const CASES = [
  [100, 167_000],
  [1000, 167_000],
  [10_000, 167_000],
  [10_000, Number.POSITIVE_INFINITY],
];
const OUTPUT = 'src/module.ts:12:5 warning: the value is never read\n'.repeat(12);

export default async function run({ logs, scratch }) {
  const outfile = path.join(scratch, 'panel-page.cjs');
  const entryPoints = [path.join(import.meta.dirname, 'panel-page.ts')];
  await build({ entryPoints, outfile, bundle: true, platform: 'node', mainFields: ['module', 'main'] });
  const { follow, openPage } = (await import(pathToFileURL(outfile))).default;
  const browser = await chromium.launch({ executablePath: await chromiumPath(), args: ['--disable-gpu'] });

  /** Each run takes a new page, so that its first paint finds the script cold. */
  async function measure(read, grow) {
    const times = { describe: [], first: [], update: [] };
    for (let i = 0; i < RUNS; i++) {
      const { page, paint } = await openPage(browser, DIST, 1400);
      times.first.push(await paint(read().state));
      grow();
      const { state, describeMs } = read();
      times.describe.push(describeMs);
      times.update.push(await paint(state));
      await page.close();
    }
    return Object.values(times).map(spread);
  }

  try {
    console.log(`Median (and slowest) of ${RUNS} runs, in ms. The target for the first paint is ${TARGET_MS}.\n`);
    console.log('| Calls | Events | Detail, in the worker | First paint | Update |\n|--:|--:|--:|--:|--:|');
    for (const [calls, compactsAt] of CASES) {
      const { file, grow } = generate(scratch, calls, compactsAt);
      const read = follow(file, scratch);
      const events = read().state.session.reading.events.length;
      console.log(`| ${[calls, events, ...(await measure(read, grow))].join(' | ')} |`);
    }
    const describes = logs.map(({ file }) => follow(file, scratch)().describeMs);
    if (logs.length > 0) console.log(`\nDetail of each of the ${logs.length} given logs: ${spread(describes)} ms.`);
  } finally {
    await browser.close();
  }
}

function generate(home, calls, compactsAt) {
  const session = claudeSession({ home, cwd: home });
  let tokens = 20_000;
  const grow = () => {
    tokens += 300 + (tokens % 701);
    if (tokens > compactsAt) {
      session.compact(tokens);
      tokens = 25_000 + (tokens % 9000);
    }
    session.round(tokens, OUTPUT);
  };
  session.turn(tokens);
  for (let i = 1; i < calls; i++) grow();
  return { file: session.file, grow };
}

function spread(times) {
  const sorted = times.toSorted((a, b) => a - b);
  return `${sorted[sorted.length >> 1].toFixed(1)} (${sorted.at(-1).toFixed(1)})`;
}
