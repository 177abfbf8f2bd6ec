import { readdir, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { EXTENSION_ID } from '../../../scripts/lib/vsix.mjs';
import type { ModelServer } from '../../model/server';
import type { Driver, HostFunction } from './driver';
import type { Sandbox } from './sandbox';
import { retry, Workbench } from './workbench';

export interface ChatResult {
  errorDetails?: { message: string };
  metadata: { sessionId: string; promptTokens?: number; summary?: { text: string } };
}

export interface Parts {
  page: Page;
  driver: Driver;
  sandbox: Sandbox;
  model: ModelServer;
  /** The ids of the scripted models, if Copilot runs. */
  modelIds: string[];
}

const THEMES = {
  dark: ['Dark Modern', 'vs-dark'],
  light: ['Light Modern', 'vs'],
  'high-contrast': ['Default High Contrast', 'hc-black'],
  'high-contrast-light': ['Default High Contrast Light', 'hc-light'],
};

/** A running VS Code: its window, its extension host and its scripted model. */
export class Editor extends Workbench {
  readonly sandbox: Sandbox;
  readonly model: ModelServer;

  constructor(private readonly parts: Parts) {
    super(parts.page);
    this.sandbox = parts.sandbox;
    this.model = parts.model;
  }

  /** Runs `fn` in the extension host. It travels as source, so it sees only its arguments; they and its result are JSON. */
  evaluate<Args extends unknown[], Result>(fn: HostFunction<Args, Result>, ...args: Args) {
    return this.parts.driver.call(fn, args);
  }

  /** Resolves when the command does: hold on to the promise if it asks the user something. */
  command<Result = unknown>(id: string, ...args: unknown[]) {
    return this.evaluate((vscode, id, args) => vscode.commands.executeCommand<Result>(id, ...args), id, args);
  }

  /** Changes a user setting; `undefined` removes it. */
  async setSetting(key: string, value: unknown) {
    await this.evaluate((vscode, { key, value }) => vscode.workspace.getConfiguration().update(key, value, true), {
      key,
      value,
    });
  }

  async setTheme(theme: keyof typeof THEMES) {
    const [name, className] = THEMES[theme];
    await this.setSetting('workbench.colorTheme', name);
    await this.page.locator(`.monaco-workbench.${className}`).waitFor();
  }

  async clearNotifications() {
    await this.command('notifications.clearAll');
  }

  /** Sends a prompt to the Copilot agent in the last-focused chat, and resolves when the turn ends. */
  chat(query: string, { vendor = 'customendpoint', id = this.parts.modelIds[0] } = {}) {
    const options = { query, mode: 'agent', modelSelector: { vendor, id }, blockOnResponse: true };
    return this.command<ChatResult>('workbench.action.chat.open', options);
  }

  async newChat() {
    await this.command('workbench.action.chat.newLocalChat');
  }

  /** The ids of a vendor's models. */
  models(vendor: string) {
    return this.evaluate(
      async (vscode, vendor) => (await vscode.lm.selectChatModels({ vendor })).map((model) => model.id),
      vendor,
    );
  }

  /** Copilot is disabled in a fresh browser profile, until AI features are switched off and on. */
  async enableCopilot() {
    await this.setSetting('chat.disableAIFeatures', true);
    await this.setSetting('chat.disableAIFeatures', false);
    await this.copilotReady();
  }

  async reload({ activate = true } = {}) {
    await this.parts.driver.connectAfter(() => this.palette('Developer: Reload Window'));
    if (activate) await this.manometerReady();
    await this.copilotReady();
  }

  async manometerReady() {
    await this.evaluate(async (vscode, id) => {
      const manometer = vscode.extensions.getExtension(id);
      if (!manometer) throw new Error(`${id} is not installed.`);
      await manometer.activate();
    }, EXTENSION_ID);
  }

  /** The files called `name` that VS Code or an extension has stored, in path order. */
  async storedFiles(name: string) {
    const data = join(this.sandbox.profile, 'data');
    const paths = await readdir(data, { recursive: true });
    return paths
      .filter((path) => basename(path) === name)
      .sort()
      .map((path) => join(data, path));
  }

  /** Manometer's log channel, across reloads. */
  async log() {
    const files = await this.storedFiles('Manometer.log');
    return (await Promise.all(files.map((file) => readFile(file, 'utf8')))).join('');
  }

  /** VS Code announces Copilot's tools some time after its models, and a turn that starts before then has none. */
  private async copilotReady() {
    const { modelIds } = this.parts;
    if (modelIds.length === 0) return;
    await retry(async () => expect(await this.models('customendpoint')).toHaveLength(modelIds.length));
    const tools = () => this.evaluate((vscode) => vscode.lm.tools.map(({ name }) => name));
    await retry(async () => expect(await tools()).toContain('copilot_readFile'));
  }
}
