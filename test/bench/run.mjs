import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { manometer } from './cli.mjs';

const SUFFIX = '.bench.mjs';
const FILES_PER_RUN = 50;

const available = readdirSync(import.meta.dirname)
  .filter((name) => name.endsWith(SUFFIX))
  .map((name) => name.slice(0, -SUFFIX.length));
const [given, ...chosen] = process.argv.slice(2);
// npm runs a script in the project's root, wherever it was called.
const dir = given && path.resolve(process.env.INIT_CWD ?? '', given);
if (!dir || !statSync(dir, { throwIfNoEntry: false })?.isDirectory() || chosen.some((s) => !available.includes(s))) {
  console.error(`Usage: npm run bench -- DIR [SECTION...]\nDIR holds agents' logs. Sections: ${available.join(', ')}`);
  process.exit(2);
}

const root = mkdtempSync(path.join(tmpdir(), 'manometer-bench-'));
try {
  const logs = identify(unpack(dir, path.join(root, 'logs')));
  console.log(`${logs.length} logs under ${given}`);
  for (const section of chosen.length > 0 ? chosen : available) {
    console.log(`\n## ${section}\n`);
    const scratch = path.join(root, section);
    mkdirSync(scratch);
    try {
      const { default: run } = await import(`./${section}${SUFFIX}`);
      await run({ logs, scratch });
    } catch (error) {
      console.error(error);
      process.exitCode = 1;
    }
    rmSync(scratch, { recursive: true, force: true });
  }
} finally {
  rmSync(root, { recursive: true, force: true });
}

/** Copies every file that may be a log, or belong to one, and keeps the folders as they are. */
function unpack(from, to) {
  const names = readdirSync(from, { recursive: true }).filter((name) => /\.(jsonl?|yaml)(\.gz)?$/.test(name));
  return names.sort().map((name) => {
    const file = path.join(to, name.replace(/\.gz$/, ''));
    const bytes = readFileSync(path.join(from, name));
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, name.endsWith('.gz') ? gunzipSync(bytes) : bytes);
    return file;
  });
}

function identify(files) {
  const logs = [];
  for (let i = 0; i < files.length; i += FILES_PER_RUN) {
    for (const { agent, file } of manometer(['status', ...files.slice(i, i + FILES_PER_RUN)], root)) {
      if (agent) logs.push({ agent, file });
    }
  }
  return logs;
}
