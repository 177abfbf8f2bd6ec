import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { DEFAULT_SETTINGS } from '../../src/engine/settings';
import { describeLog } from '../../src/logs/describe';
import { LogFile } from '../../src/logs/log-file';

export const ROOT = path.resolve(import.meta.dirname, '../..');
export const fixture = (name) => path.join(ROOT, 'test/fixtures', name);

/** A folder that is deleted when the test ends. */
export function scratch() {
  const dir = realpathSync(mkdtempSync(path.join(tmpdir(), 'manometer-')));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export const jsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

/** Writes text, or rows as JSON lines, and returns the path. */
export function write(file, content) {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, Array.isArray(content) ? jsonl(content) : content);
  return file;
}

export const placeIn = (home, overrides = {}) => ({
  home,
  env: {},
  platform: process.platform,
  folders: [],
  ...overrides,
});

/** Reads a log whole, and counts by characters. */
export function readSession(file, { place = placeIn(scratch()), settings = DEFAULT_SETTINGS } = {}) {
  const log = new LogFile(file, { place }).read();
  return { ...describeLog(file, log, settings), thread: log.thread };
}

/** Runs the built CLI with an empty environment and a throwaway home. */
export function cli(args, { home = scratch(), cwd = home, env = {}, nodeArgs = [] } = {}) {
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [...nodeArgs, path.join(ROOT, 'dist/cli.js'), ...args],
    {
      cwd,
      env: { HOME: home, USERPROFILE: home, ...env },
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
    },
  );
  const lines = stdout.split('\n').filter(Boolean);
  return { status, stdout, stderr, json: args.includes('--json') ? lines.map((line) => JSON.parse(line)) : [] };
}
