import { statSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import type { ExportedChat } from '../../monitor/chat-jobs';
import type { App } from '../app';
import { supports } from './version';

/** The chat that last had the focus, which is the only one that VS Code exports from memory. */
export class FocusedChat {
  /** The size of the last export. */
  exportedBytes = 0;

  readonly #app: App;
  readonly #inputLimits = new Map<string, number | undefined>();
  #reading: Promise<unknown> = Promise.resolve();

  constructor(app: App) {
    this.#app = app;
    app.context.subscriptions.push(vscode.lm.onDidChangeChatModels(() => this.#inputLimits.clear()));
  }

  /** Brings its session up to date. Undefined when no chat is open. One runs at a time, so an older state never wins. */
  read(callerId?: string): Promise<ExportedChat | undefined> {
    const result = this.#reading.then(() => this.#export(callerId));
    this.#reading = result.catch(() => {});
    return result;
  }

  async #export(callerId: string | undefined): Promise<ExportedChat | undefined> {
    if (!supports('silentExport')) return undefined;
    // mkdtemp makes the folder owner-only.
    const dir = await mkdtemp(path.join(tmpdir(), 'manometer-chat-'));
    try {
      const file = path.join(dir, 'chat.json');
      await vscode.commands.executeCommand('workbench.action.chat.export', vscode.Uri.file(file));
      this.exportedBytes = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
      if (this.exportedBytes === 0) return undefined;
      const take = (): Promise<ExportedChat> =>
        this.#app.monitor.jobs.takeChatExport(file, { inputLimits: this.#inputLimits, callerId });
      const chat = await take();
      if (!chat.needsLimitOf) return chat;
      this.#inputLimits.set(chat.needsLimitOf, await inputLimitOf(chat.needsLimitOf));
      return await take();
    } finally {
      await rm(dir, { recursive: true, force: true });
    }
  }
}

/** A chat names its model `vendor/id` or `vendor/group/id`, and an id may hold slashes itself. */
async function inputLimitOf(modelId: string): Promise<number | undefined> {
  const models = await vscode.lm.selectChatModels({ vendor: modelId.split('/')[0] });
  const named = models.filter(({ id }) => modelId.endsWith(`/${id}`));
  return named.sort((a, b) => b.id.length - a.id.length)[0]?.maxInputTokens;
}
