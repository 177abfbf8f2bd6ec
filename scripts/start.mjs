import { chmod, mkdir, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import which from 'which';
import { cached } from './lib/cache.mjs';
import { installExtension, startCodeServer } from './lib/code-server.mjs';
import { run } from './lib/run.mjs';
import { CHECKOUT, packageExtension } from './lib/vsix.mjs';

const folder = resolve(process.argv[2] ?? CHECKOUT);
const NEXT_STEP = 'Press F1 and run "Manometer: Show Demo".';
const FIRST_SETTINGS = {
  // Built-in extensions follow this, and not code-server's own switch.
  'telemetry.telemetryLevel': 'off',
  'remote.autoForwardPorts': false,
  'workbench.startupEditor': 'none',
};

/** In a remote terminal, `code` is a relay to the window on the other side, and cannot load a folder from this one. */
async function desktopCode() {
  const code = await which('code', { nothrow: true });
  return code?.includes('remote-cli') ? null : code;
}

async function openDesktop(code) {
  await run('npm', ['run', 'build'], { cwd: CHECKOUT });
  await run(code, ['--new-window', `--extensionDevelopmentPath=${CHECKOUT}`, folder]);
  console.log(`VS Code is opening with Manometer. ${NEXT_STEP}`);
}

async function createProfile(profile) {
  await chmod(profile, 0o700);
  const user = join(profile, 'data/User');
  await mkdir(user, { recursive: true });
  await writeFile(join(user, 'settings.json'), JSON.stringify(FIRST_SETTINGS, null, 2));
}

async function serve() {
  const [vsix, profile] = await Promise.all([packageExtension(), cached('profile', createProfile)]);
  await installExtension(profile, vsix);
  // With this variable, code-server would hand the folder to the window whose terminal this is.
  const { VSCODE_IPC_HOOK_CLI, ...env } = process.env;
  const server = await startCodeServer({ profile, env, port: Number(env.PORT ?? 0) });
  console.log(`
VS Code is running with Manometer.

  Address:   ${server.url}/?${new URLSearchParams({ folder })}
  Password:  ${server.password}

${NEXT_STEP} Ctrl+C here stops it.`);
  await server.exited;
  await server.stop();
}

try {
  const code = await desktopCode();
  await (code ? openDesktop(code) : serve());
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
