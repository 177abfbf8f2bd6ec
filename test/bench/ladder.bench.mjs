import { createRequire } from 'node:module';
import path from 'node:path';
import { build } from 'esbuild';
import { printCosts } from './ladder-cost.mjs';
import { printOverhead } from './ladder-overhead.mjs';

const SOURCES = [
  'cli/replay-ladder',
  'tokenizer',
  'engine/budget',
  'engine/settings',
  'engine/layers/run',
  'engine/layers/state',
];

export default async function run({ logs, scratch }) {
  const outfile = path.join(scratch, 'engine.cjs');
  const contents = SOURCES.map((source) => `export * from '../../src/${source}';`).join('\n');
  await build({
    stdin: { contents, resolveDir: import.meta.dirname },
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    outfile,
  });
  const engine = createRequire(import.meta.url)(outfile);
  await printCosts(engine, logs, scratch);
  await printOverhead(engine);
}
