import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import manifest from '../../package.json';
import { run } from '../../scripts/lib/run.mjs';
import { fixture, ROOT, scratch } from './support';

test('packed and installed outside the checkout, manometer status works', async () => {
  const home = scratch();
  await run('npm', ['pack', '--ignore-scripts', '--pack-destination', home], { cwd: ROOT });
  const tarball = `./manometer-${manifest.version}.tgz`;
  await run('npm', ['install', '--offline', '--ignore-scripts', '--prefix', home, tarball], { cwd: home });
  const env = { PATH: path.dirname(process.execPath), HOME: home, USERPROFILE: home };
  const log = fixture('codex/two-compactions.jsonl');
  const output = await run(path.join(home, 'node_modules/.bin/manometer'), ['status', log], { cwd: home, env });
  expect(output).toMatch(/^Codex .*% saved/s);
});

test('the manual names every command and setting', () => {
  const manual = readFileSync(path.join(ROOT, 'docs/settings-and-commands.md'), 'utf8');
  const { commands, configuration } = manifest.contributes;
  const names = [...commands.map(({ command }) => command), ...Object.keys(configuration.properties)];
  expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});
