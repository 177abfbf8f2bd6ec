import { spawn } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { copyFile, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { cached, npmInstall } from './cache.mjs';
import { modernNode } from './node.mjs';
import { run } from './run.mjs';

const VERSION = '4.139.1';
const EXTENSION_HOST = 'lib/vscode/out/vs/workbench/api/node/extensionHostProcess.js';
const DISABLED_CHECK =
  /\((\w+),(\w+)\)\{return!0\}(?=function [^`]{0,80}`Extension [^`]{0,40} CANNOT use API proposal)/g;

/** Kills the whole process group once descriptor 3 closes, so that nothing outlives its starter, even after a crash. */
const LIFELINE = '(read -r _ <&3; kill -KILL 0) & exec "$@" 3<&-';

/** code-server lets every extension use proposed API, which would hide faults that desktop VS Code shows. */
async function restoreProposedApiCheck(file) {
  const source = await readFile(file, 'utf8');
  const found = source.match(DISABLED_CHECK)?.length ?? 0;
  if (found !== 1) throw new Error(`Expected one disabled proposed-API check in ${file}, and found ${found}.`);
  await writeFile(file, source.replace(DISABLED_CHECK, '($1,$2){return!!$1.enabledApiProposals?.includes($2)}'));
}

async function install(folder) {
  const archive = `code-server-${VERSION}.tgz`;
  await run('npm', ['pack', `code-server@${VERSION}`, '--loglevel=error'], { cwd: folder });
  await run('tar', ['-xzf', archive, '--strip-components=1'], { cwd: folder });
  await rm(join(folder, archive));
  for (const part of ['.', 'lib/vscode', 'lib/vscode/extensions']) await npmInstall(join(folder, part));
  await restoreProposedApiCheck(join(folder, EXTENSION_HOST));
  const logger = join(folder, 'lib/vscode/node_modules/@vscode/spdlog/index.js');
  await copyFile(join(import.meta.dirname, 'plain-logger.cjs'), logger);
}

/** The command that runs code-server, which is installed on first use. */
export async function codeServerCommand() {
  if (process.platform === 'win32') throw new Error('code-server does not run on Windows. Use WSL.');
  const [node, folder] = await Promise.all([modernNode(), cached(`code-server-${VERSION}`, install)]);
  return [node, join(folder, 'out/node/entry.js')];
}

/** Everything code-server stores goes under `profile`, and a user's own configuration is never read. */
function profileFlags(profile) {
  return [
    ...['--config', join(profile, 'config.yaml')],
    ...['--user-data-dir', join(profile, 'data')],
    ...['--extensions-dir', join(profile, 'extensions')],
  ];
}

export async function installExtension(profile, vsix) {
  const [node, entry] = await codeServerCommand();
  const env = { HOME: profile, EXTENSIONS_GALLERY: '{}' };
  await run(node, [entry, ...profileFlags(profile), '--install-extension', vsix, '--force'], { env });
}

/**
 * Starts code-server on loopback. Every user of the machine can reach that, and the editor has a terminal, so it asks
 * for a fresh password.
 */
export async function startCodeServer({ profile, env, port = 0, flags = [] }) {
  const password = randomBytes(12).toString('hex');
  const command = [
    ...(await codeServerCommand()),
    ...profileFlags(profile),
    ...['--bind-addr', `127.0.0.1:${port}`, '--auth', 'password'],
    ...['--disable-telemetry', '--disable-update-check', '--disable-proxy', ...flags],
  ];
  // A plain password would be checked with argon2 on every request.
  const HASHED_PASSWORD = createHash('sha256').update(password).digest('hex');
  const child = spawn('/bin/sh', ['-c', LIFELINE, 'sh', ...command], {
    env: { ...env, HASHED_PASSWORD, EXTENSIONS_GALLERY: '{}' },
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    detached: true,
  });
  const exited = once(child, 'exit');
  const stop = async () => {
    child.stdio[3].destroy();
    await exited;
  };

  let output = '';
  const url = await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => {
        output += text;
        const address = /listening on (http:\/\/127\.0\.0\.1:\d+)\//.exec(output)?.[1];
        if (address) resolve(address);
      });
    }
    exited.then(stop).then(() => reject(new Error(`code-server did not start:\n${output}`)), reject);
  });
  return { url, password, exited, stop };
}
