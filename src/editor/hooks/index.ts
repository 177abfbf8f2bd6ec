import { existsSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { currentPlace } from '../../agents/place';
import { causeOf } from '../../errors';
import { connectedHooks, readSettings, type SettingsFile, withHooks, writeSettings } from '../../hook/connection';
import { HOOK_HOSTS, HOOKS, type HookHost } from '../../hook/kinds';
import { entriesFor } from '../../hook/launcher';
import { hookDir } from '../../hook/settings';
import type { App } from '../app';
import { registerCommand, requireTrust } from '../command';
import { readOnlyUri } from '../documents';
import { plainNotice } from '../plain-text';
import { provideHook } from './provide';

export function register(app: App): void {
  registerCommand(app, 'connectAgent', () => connect(app));
  registerCommand(app, 'disconnectAgent', disconnect);

  let providing = Promise.resolve();
  const refresh = (): void => {
    providing = providing
      .then(() => (existsSync(hookDir(app.globalStorage)) ? provideHook(app) : undefined))
      .catch((error: unknown) => app.log.warn(`Cannot update the hook: ${causeOf(error)}`));
  };
  app.context.subscriptions.push(
    app.configuration.onDidChange(refresh),
    vscode.workspace.onDidChangeWorkspaceFolders(refresh),
    vscode.workspace.onDidGrantWorkspaceTrust(refresh),
  );
  refresh();
}

async function chooseHost(hosts: readonly HookHost[], title: string): Promise<HookHost | undefined> {
  if (hosts.length === 1) return hosts[0];
  const place = currentPlace([]);
  const items = hosts.map((host) => ({ label: host.agent.name, description: host.settingsFile(place), host }));
  return (await vscode.window.showQuickPick(items, { title }))?.host;
}

const settingsOf = (host: HookHost): Promise<SettingsFile> => readSettings(host.settingsFile(currentPlace([])));

async function connect(app: App): Promise<void> {
  requireTrust();
  const host = await chooseHost(HOOK_HOSTS, 'Connect to which agent?');
  if (!host) return;
  const { name } = host.agent;
  const connected = connectedHooks((await settingsOf(host)).text);
  const picked = await vscode.window.showQuickPick(
    HOOKS.map((hook) => ({
      label: hook.label,
      detail: hook.detail,
      picked: connected.length > 0 ? connected.includes(hook.name) : hook.name === 'pins',
      hook,
    })),
    { title: `Which hooks should ${name} run?`, canPickMany: true },
  );
  if (!picked) return;

  const settings = await settingsOf(host);
  const wanted = picked.flatMap(({ hook }) => entriesFor(app.globalStorage, host, hook));
  const changed = withHooks(settings.text, wanted);
  if (changed !== settings.text && !(await confirm(settings, changed))) return;
  if (wanted.length > 0) await provideHook(app);
  if (changed !== settings.text) await writeSettings(settings, changed);
  void vscode.window.showInformationMessage(
    wanted.length > 0 ? `Connected to ${name}. ${host.nextStep}` : `${name} runs none of Manometer's hooks.`,
  );
}

async function disconnect(): Promise<void> {
  // A file that cannot be read may hold hooks too. Choosing its agent says what is wrong with it.
  const mayBeConnected = await Promise.all(
    HOOK_HOSTS.map((host) =>
      settingsOf(host).then(
        ({ text }) => withHooks(text, []) !== text,
        () => true,
      ),
    ),
  );
  const hosts = HOOK_HOSTS.filter((_, index) => mayBeConnected[index]);
  if (hosts.length === 0) void vscode.window.showInformationMessage('Manometer is not connected to any agent.');
  const host = hosts.length > 0 && (await chooseHost(hosts, 'Disconnect from which agent?'));
  if (!host) return;

  const settings = await settingsOf(host);
  const changed = withHooks(settings.text, []);
  if (!(await confirm(settings, changed))) return;
  await writeSettings(settings, changed);
  void vscode.window.showInformationMessage(`Disconnected from ${host.agent.name}.`);
}

/** Asks beside the diff. A dialog would keep the user from scrolling it. */
async function confirm({ file, text }: SettingsFile, changed: string): Promise<boolean> {
  const name = path.basename(file);
  const after = readOnlyUri(name, changed);
  await vscode.commands.executeCommand('vscode.diff', readOnlyUri(name, text), after, `${name}: proposed change`);
  const answer = await vscode.window.showWarningMessage(
    plainNotice(`Apply this change to ${file}?`),
    'Apply',
    'Cancel',
  );
  const { tabGroups } = vscode.window;
  const isDiff = ({ input }: vscode.Tab): boolean =>
    input instanceof vscode.TabInputTextDiff && input.modified.toString() === after.toString();
  await tabGroups.close(tabGroups.all.flatMap(({ tabs }) => tabs.filter(isDiff)));
  return answer === 'Apply';
}
