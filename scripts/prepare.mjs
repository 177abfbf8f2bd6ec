// Builds after an install. For an install from a git URL, npm runs this in a temporary clone.
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import path from 'node:path';

const clone = realpathSync('.');
const { npm_config_global: isGlobal, npm_config_prefix: prefix = '' } = process.env;

// npm passes --global on to the install that prepares the clone. That install then skips the development dependencies,
// and leaves a link to the clone, which is about to be deleted, where the package should be unpacked.
if (isGlobal === 'true' && path.basename(clone).startsWith('git-clone')) {
  const target = path.join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules/manometer');
  if (existsSync(target) && realpathSync(target) === clone) {
    unlinkSync(target);
    mkdirSync(target);
  }
  if (!existsSync('node_modules/esbuild')) execSync('npm ci --global=false --prefix . --include=dev --ignore-scripts');
}
await import('../esbuild.mjs');
