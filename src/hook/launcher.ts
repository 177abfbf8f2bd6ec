import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { writePrivate } from '../store/stored-file';
import type { Hook, HookEntry, HookHost } from './kinds';
import { hookDir } from './settings';

/** Also marks a handler as Manometer's. */
export const LAUNCHER_NAME = 'manometer-hook';
const TIMEOUT_SECONDS = 5;

/** Quotes for sh, bash, zsh and fish alike. Fish reads a backslash inside single quotes. */
function quoted(word: string): string {
  return `'${word.replace(/['\\]/g, "'\\$&'")}'`;
}

/** The editor's own runtime runs the hook. Where an update has moved it, `node` stands in until the editor starts. */
function launcherText(runtime: string, platform: NodeJS.Platform): string {
  const lines =
    platform === 'win32'
      ? [
          '@echo off',
          // cmd reads a batch file in the console's code page.
          ...(/[^ -~]/.test(runtime) ? ['chcp 65001 >nul'] : []),
          'set ELECTRON_RUN_AS_NODE=1',
          'set NODE_OPTIONS=',
          `set "runtime=${runtime.replaceAll('%', '%%')}"`,
          'if not exist "%runtime%" set runtime=node',
          '"%runtime%" "%~dp0hook.cjs" %1 %2 2>nul',
          'exit /b 0',
        ]
      : [
          `runtime=${quoted(runtime)}`,
          '[ -x "$runtime" ] || runtime=node',
          // biome-ignore lint/suspicious/noTemplateCurlyInString: this is the shell's expansion
          'ELECTRON_RUN_AS_NODE=1 NODE_OPTIONS= exec "$runtime" "${0%/*}/hook.cjs" "$@"',
        ];
  return [...lines, ''].join(platform === 'win32' ? '\r\n' : '\n');
}

function launcherFile(storage: string, platform: NodeJS.Platform): string {
  return path.join(hookDir(storage), `${LAUNCHER_NAME}.${platform === 'win32' ? 'cmd' : 'sh'}`);
}

/**
 * Puts the hook where its path outlasts updates of the extension and the editor. The agent's settings then never have
 * to change, which would also cost Codex's trust.
 */
export async function installLauncher(storage: string, bundle: string, runtime: string): Promise<void> {
  const { platform } = process;
  await writeIfChanged(path.join(hookDir(storage), 'hook.cjs'), await readFile(bundle));
  await writeIfChanged(launcherFile(storage, platform), Buffer.from(launcherText(runtime, platform)));
}

async function writeIfChanged(file: string, content: Buffer): Promise<void> {
  const present = await readFile(file).catch(() => undefined);
  if (!present?.equals(content)) await writePrivate(file, content);
}

/** A hook as an agent's settings list it. It cannot block the agent, even once Manometer's files are gone. */
export function entriesFor(storage: string, host: HookHost, hook: Hook, platform = process.platform): HookEntry[] {
  const launcher = launcherFile(storage, platform);
  const args = [host.agent.id, hook.name];
  if (platform === 'win32' && /[&^%$`"]/.test(launcher)) {
    throw new Error(`Windows cannot run a hook safely from ${launcher}, because of a special character in that path.`);
  }
  const run =
    platform === 'win32'
      ? host.onWindows(launcher, args)
      : { command: `/bin/sh ${quoted(launcher)} ${args.join(' ')} 2>/dev/null || true` };
  return Object.entries(hook.events)
    .filter(([event]) => !host.avoids?.includes(event))
    .map(([event, matcher]) => ({ event, matcher, handler: { type: 'command', ...run, timeout: TIMEOUT_SECONDS } }));
}
