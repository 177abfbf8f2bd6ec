import { join } from 'node:path';
import { run } from './run.mjs';

export const CHECKOUT = join(import.meta.dirname, '../..');

/** Builds and packages the extension, and resolves to the VSIX. */
export async function packageExtension() {
  await run('npm', ['run', 'package'], { cwd: CHECKOUT });
  return join(CHECKOUT, 'manometer.vsix');
}
