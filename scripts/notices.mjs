import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';

const ROOT = path.resolve(import.meta.dirname, '..');

/** Writes the licence of each package that esbuild put into a bundle, after the notices at the root. */
export function writeNotices(metafiles) {
  const inputs = metafiles.flatMap(({ inputs }) => Object.keys(inputs));
  const folders = new Set(inputs.flatMap((input) => input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  const notices = [...folders].map((folder) => notice(path.resolve(ROOT, folder))).sort();
  const text = [readFileSync(path.join(ROOT, 'THIRD-PARTY-NOTICES.md'), 'utf8').trim(), ...notices].join('\n\n');
  writeFileSync(path.join(ROOT, 'dist/THIRD-PARTY-NOTICES.md'), `${text}\n`);
}

function notice(folder) {
  const { name, version, license } = JSON.parse(readFileSync(path.join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  const text = file ? readFileSync(path.join(folder, file), 'utf8').trim() : 'The package holds no licence text.';
  return `## ${name} ${version} (${license})\n\n${text}`;
}
