import { spawnSync } from 'node:child_process';
import path from 'node:path';

export const CLI = path.resolve(import.meta.dirname, '../../dist/cli.js');

/** Runs Node with nothing of the user's: an empty environment, and `home` for a home. */
export function isolatedNode(args, home, input) {
  const env = { HOME: home, USERPROFILE: home };
  return spawnSync(process.execPath, args, { cwd: home, env, input, encoding: 'utf8', maxBuffer: 2 ** 30 });
}

/** The built CLI's JSON for each file. */
export function manometer(args, home) {
  const { stdout, stderr } = isolatedNode([CLI, ...args, '--json'], home);
  if (!stdout) throw new Error(`manometer ${args[0]} printed nothing: ${stderr}`);
  return stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}
