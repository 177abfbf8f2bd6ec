import * as vscode from 'vscode';
import { rungFractions } from '../engine/ladder';
import { DEFAULT_SETTINGS, parseSettings, type Settings } from '../engine/settings';

/** Keeps the validated settings current, and says once what is wrong with them. */
export class Configuration implements vscode.Disposable {
  settings: Settings = DEFAULT_SETTINGS;
  problems: readonly string[] = [];

  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changed.event;
  readonly #log: vscode.LogOutputChannel;
  readonly #listener = vscode.workspace.onDidChangeConfiguration((event) => {
    if (!event.affectsConfiguration('manometer')) return;
    this.#load();
    this.#changed.fire();
  });

  constructor(log: vscode.LogOutputChannel) {
    this.#log = log;
    this.#load();
  }

  dispose(): void {
    this.#listener.dispose();
    this.#changed.dispose();
  }

  #load(): void {
    const configuration = vscode.workspace.getConfiguration();
    const { settings, problems } = parseSettings((name) => configuration.get(name));
    const { problem } = rungFractions(settings, settings.layer1Enabled);
    const all = [...new Set(problem ? [...problems, problem] : problems)];
    const fresh = all.filter((message) => !this.problems.includes(message));
    this.settings = settings;
    this.problems = all;
    if (fresh.length > 0) void this.#report(fresh.join(' '));
  }

  async #report(message: string): Promise<void> {
    this.#log.warn(message);
    if (await vscode.window.showWarningMessage(`Manometer: ${message}`, 'Open Settings')) {
      await vscode.commands.executeCommand('workbench.action.openSettings', 'manometer');
    }
  }
}
