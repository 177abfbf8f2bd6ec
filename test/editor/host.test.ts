import { join } from 'node:path';
import { downloadAndUnzipVSCode, runTests } from '@vscode/test-electron';
import { expect, onTestFinished, test } from 'vitest';
import { CACHE } from '../../scripts/lib/cache.mjs';
import { CHECKOUT } from '../../scripts/lib/vsix.mjs';
import { createSandbox } from './harness/sandbox';

const LAUNCHER = join(import.meta.dirname, 'host/launcher.mjs');
/** These would point Manometer at the agents of whoever runs the tests. */
const AGENT_VARIABLES = /^(CLAUDE|CLINE|CODEX|COPILOT|GEMINI)_/;

/** Desktop VS Code where there is a screen and it can be downloaded, else code-server. */
async function executable() {
  const download = (version: string) => downloadAndUnzipVSCode({ version, cachePath: join(CACHE, 'desktop') });
  if (process.env.MANOMETER_VSCODE) return download(process.env.MANOMETER_VSCODE);
  if (process.platform === 'win32') return download('stable');
  if (process.platform === 'linux' && !process.env.DISPLAY) return LAUNCHER;
  return download('stable').catch((error) => {
    console.warn(`Using code-server, because desktop VS Code could not be downloaded: ${error.message}`);
    return LAUNCHER;
  });
}

test('the extension-host suite passes', async () => {
  const { home, profile, env, workspace, remove } = await createSandbox();
  onTestFinished(remove);
  const vscodeExecutablePath = await executable();
  const unset = Object.keys(process.env).filter((name) => AGENT_VARIABLES.test(name));
  const ownEnv =
    vscodeExecutablePath === LAUNCHER
      ? { MANOMETER_TEST_SERVER: JSON.stringify({ profile, env }) }
      : { HOME: home, USERPROFILE: home, VSCODE_CLI: '1', ELECTRON_RUN_AS_NODE: undefined };

  const status = await runTests({
    vscodeExecutablePath,
    extensionDevelopmentPath: CHECKOUT,
    extensionTestsPath: join(import.meta.dirname, 'host/suite.cjs'),
    extensionTestsEnv: { ...Object.fromEntries(unset.map((name) => [name, undefined])), ...ownEnv },
    launchArgs: [
      workspace,
      `--user-data-dir=${join(profile, 'data')}`,
      `--extensions-dir=${join(profile, 'extensions')}`,
      '--use-inmemory-secretstorage',
    ],
  });
  expect(status).toBe(0);
});
