import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { lock } from 'proper-lockfile';
import { run } from './run.mjs';

export const CACHE = resolve(
  process.env.MANOMETER_CACHE || join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'manometer'),
);
const WAIT_FOR_OTHER_RUN = { stale: 60_000, retries: { retries: 1800, minTimeout: 1000, maxTimeout: 1000 } };

/**
 * The cache folder called `name`, filled by `fill(folder)` on first use. It is filled in place, because some
 * installers record their own path, and counts as done only once a marker stands in it.
 */
export async function cached(name, fill) {
  const folder = join(CACHE, name);
  const marker = join(folder, '.complete');
  if (existsSync(marker)) return folder;

  await mkdir(CACHE, { recursive: true });
  const release = await lock(folder, { realpath: false, ...WAIT_FOR_OTHER_RUN });
  try {
    if (existsSync(marker)) return folder;
    console.error(`Installing ${folder} (once)`);
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder);
    await fill(folder);
    await writeFile(marker, '');
    return folder;
  } finally {
    await release();
  }
}

/** Installs the dependencies of the package in `folder`, running none of their scripts. */
export async function npmInstall(folder, flags = []) {
  const quiet = ['--no-audit', '--no-fund', '--loglevel=error'];
  await run('npm', ['install', '--prefix', folder, '--omit=dev', '--ignore-scripts', ...quiet, ...flags], {
    cwd: folder,
  });
}

/**
 * A cache folder whose `node_modules` holds `packages`, given as `{ name: exactVersion }`. Other pins get another
 * folder. `flags` go to `npm install`.
 */
export function npmPackages(name, packages, flags = []) {
  const pins = createHash('sha256')
    .update(JSON.stringify([packages, flags]))
    .digest('hex');
  return cached(`${name}-${pins.slice(0, 8)}`, async (folder) => {
    await writeFile(join(folder, 'package.json'), JSON.stringify({ private: true, dependencies: packages }));
    await npmInstall(folder, flags);
  });
}
