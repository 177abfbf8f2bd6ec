import { execFileSync } from 'node:child_process';
import path from 'node:path';

/** The editor's harness runs under vitest, so the measurements are in editor-timing.ts. */
export default async function run() {
  const cwd = path.resolve(import.meta.dirname, '../..');
  execFileSync(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', '--project', 'editor-timing'], {
    cwd,
    stdio: 'inherit',
  });
}
