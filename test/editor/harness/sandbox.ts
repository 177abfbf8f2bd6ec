import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const QUIET_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'workbench.reduceMotion': 'on',
  'workbench.hover.delay': 0,
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'workbench.colorTheme': 'Dark Modern',
  'window.dialogStyle': 'custom',
  'editor.cursorBlinking': 'solid',
  'extensions.ignoreRecommendations': true,
  'git.enabled': false,
  'remote.autoForwardPorts': false,
  'telemetry.telemetryLevel': 'off',
  'chat.agent.maxRequests': 1000,
};

const QUIET_VARIABLES = {
  // Keeps VS Code from asking a login shell for more variables.
  VSCODE_CLI: '1',
  VSCODE_SKIP_BUILTIN_EXTENSIONS: 'vscode.typescript-language-features',
};

/** On macOS, os.tmpdir() leaves too little of the length that a socket's path may have. */
const TEMP = process.platform === 'darwin' ? '/tmp' : tmpdir();

export async function writeFiles(folder: string, files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), text);
  }
}

export type Sandbox = Awaited<ReturnType<typeof createSandbox>>;

/** Throwaway folders and an environment that shows the editor nothing of this machine: its PATH is `bin` alone. */
export async function createSandbox(settings: Record<string, unknown> = {}) {
  const root = await realpath(await mkdtemp(join(TEMP, 'manometer-')));
  const [home, workspace, profile, bin, temp] = ['home', 'workspace', 'profile', 'bin', 'tmp'].map((name) =>
    join(root, name),
  );
  await Promise.all([home, workspace, bin, temp].map((folder) => mkdir(folder)));
  const user = join(profile, 'data/User');
  await writeFiles(user, { 'settings.json': JSON.stringify({ ...QUIET_SETTINGS, ...settings }) });
  return {
    root,
    home,
    workspace,
    profile,
    bin,
    /** VS Code's `User` folder, with `workspaceStorage` and `globalStorage`. */
    user,
    env: { HOME: home, USERPROFILE: home, PATH: bin, TMPDIR: temp, ...QUIET_VARIABLES },
    remove: () => rm(root, { recursive: true, force: true, maxRetries: 5 }),
  };
}
