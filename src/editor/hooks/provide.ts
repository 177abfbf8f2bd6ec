import * as vscode from 'vscode';
import type { Fields } from '../../agents/narrow';
import { SETTING_NAMES } from '../../engine/settings';
import { installLauncher } from '../../hook/launcher';
import { saveHookSettings } from '../../hook/settings';
import type { App } from '../app';

/** Brings the hook's copy of its program, and of the settings, up to date. */
export async function provideHook({ context, globalStorage }: App): Promise<void> {
  await installLauncher(globalStorage, context.asAbsolutePath('dist/hook.js'), process.execPath);

  const configuration = vscode.workspace.getConfiguration();
  const isSetHere = (name: string): boolean => configuration.inspect(name)?.workspaceValue !== undefined;
  const valuesOf = (read: (name: string) => unknown): Fields =>
    Object.fromEntries(
      Object.values(SETTING_NAMES)
        .map((name) => [name, read(name)])
        .filter(([, value]) => value !== undefined),
    );
  await saveHookSettings(
    globalStorage,
    valuesOf((name) => configuration.inspect(name)?.globalValue),
  );
  if (!vscode.workspace.isTrusted) return;
  const overrides = valuesOf((name) => (isSetHere(name) ? configuration.get(name) : undefined));
  for (const { uri } of vscode.workspace.workspaceFolders ?? [])
    await saveHookSettings(globalStorage, overrides, uri.fsPath);
}
