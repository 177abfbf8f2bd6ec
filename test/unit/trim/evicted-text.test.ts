import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { evictedTextDirs, sweepEvictedText } from '../../../src/trim/evicted-text';
import { placeIn } from '../support';
import { claudeLog, codexLog } from './logs';
import { install, trim } from './support';

const sweepLater = ({ home }) => sweepEvictedText(placeIn(home), Date.now() + 3_600_000);

test.skipIf(process.platform === 'win32')('the copy and its evicted text are for their owner alone', async () => {
  const { dir, file } = await trim(install(claudeLog().rounds(9)));
  const paths = [file, dir, path.dirname(dir), ...readdirSync(dir).map((name) => path.join(dir, name))];
  expect(paths.filter((name) => statSync(name).mode & 0o077)).toEqual([]);
});

test('evicted text lasts as long as a trim of its copy, and goes with the last of them', async () => {
  const original = install(claudeLog().rounds(9));
  const first = await trim(original);
  const second = await trim(first);
  rmSync(first.file);
  await sweepLater(original);
  expect(existsSync(first.dir)).toBe(true);
  rmSync(second.file);
  await sweepLater(original);
  expect([first.dir, second.dir, original.file].map(existsSync)).toEqual([false, false, true]);
});

test("evicted text outlasts Codex's archiving of the copy, but not the deletion of its whole folder", async () => {
  const copy = await trim(install(codexLog().rounds(9)));
  const archive = path.join(copy.home, '.codex/archived_sessions');
  mkdirSync(archive);
  renameSync(copy.file, path.join(archive, path.basename(copy.file)));
  await sweepLater(copy);
  expect(existsSync(copy.dir)).toBe(true);
  rmSync(archive, { recursive: true });
  await sweepLater(copy);
  expect(existsSync(copy.dir)).toBe(false);
});

test("the folders of evicted text are found for both agents, and hold none of the agents' own files", async () => {
  const claude = await trim(install(claudeLog().rounds(9)));
  const codex = await trim(install(codexLog().rounds(9), claude.home));
  const dirs = evictedTextDirs(placeIn(claude.home));
  expect(dirs.flatMap((dir) => readdirSync(dir).map((name) => path.join(dir, name)))).toEqual([claude.dir, codex.dir]);
});
