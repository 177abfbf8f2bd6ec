import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from './run.mjs';

export const CHECKOUT = join(import.meta.dirname, '../..');

const { publisher, name } = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));
export const EXTENSION_ID = `${publisher}.${name}`;

/** Builds and packages the extension, and resolves to the VSIX. */
export async function packageExtension() {
  await run('npm', ['run', 'package'], { cwd: CHECKOUT });
  return join(CHECKOUT, 'manometer.vsix');
}
