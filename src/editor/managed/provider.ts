import * as vscode from 'vscode';
import { fields, text } from '../../agents/narrow';
import { countByCharacters, createSizer, sumTokens } from '../../engine/sizing';
import { causeOf } from '../../errors';
import { readBlocks } from '../../managed/blocks';
import type { Chats } from '../../managed/chats';
import type { Environment } from '../../managed/environment';
import { forward } from '../../managed/forward';
import {
  advertisedLimits,
  editorProblem,
  loadModels,
  type ManagedModel,
  managedId,
  managedName,
  saveModels,
} from '../../managed/models';
import { requireTrust } from '../command';
import { abortSignal, type Upstreams } from './upstream';

interface ModelInformation extends vscode.LanguageModelChatInformation {
  readonly model: ManagedModel;
  /** Puts the model in the chat's picker. Read by VS Code, though not in its typings. */
  readonly isUserSelectable: true;
}

/** Offers each managed model to the chat, and answers its requests. */
export class Provider implements vscode.LanguageModelChatProvider<ModelInformation>, vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChangeLanguageModelChatInformation = this.#changed.event;
  readonly #environment: Environment;
  readonly #chats: Chats;
  readonly #upstreams: Upstreams;
  #announced = '[]';

  constructor(environment: Environment, chats: Chats, upstreams: Upstreams) {
    this.#environment = environment;
    this.#chats = chats;
    this.#upstreams = upstreams;
  }

  /** Read anew each time, because all windows share the list. */
  models(): Promise<ManagedModel[]> {
    return loadModels(this.#environment.globalStorage, (setAsideAs) =>
      this.#environment.warn(`The list of managed models was damaged, and is now ${setAsideAs}. Manage them again.`),
    );
  }

  /** Adds or replaces one model, or without `model`, removes it. */
  async setModel(id: string, model?: ManagedModel): Promise<void> {
    const others = (await this.models()).filter((other) => managedId(other) !== id);
    await saveModels(this.#environment.globalStorage, model ? [...others, model] : others);
    await this.announce();
  }

  /** Tells VS Code when the models or their limits differ from what it was told last. */
  async announce(): Promise<void> {
    const offered = await this.provideLanguageModelChatInformation();
    if (JSON.stringify(offered) === this.#announced) return;
    this.#announced = JSON.stringify(offered);
    await vscode.commands.executeCommand('setContext', 'manometer.managesModels', offered.length > 0);
    this.#changed.fire();
  }

  async provideLanguageModelChatInformation(): Promise<ModelInformation[]> {
    if (!vscode.workspace.isTrusted || editorProblem(vscode.version)) return [];
    return (await this.models()).map((model) => ({
      model,
      id: managedId(model),
      name: managedName(model),
      // Copilot chooses its prompts and edit tools by the family.
      family: model.family,
      version: model.version,
      tooltip: `${model.name}, with its context managed by Manometer.`,
      capabilities: { toolCalling: model.toolCalling, imageInput: model.imageInput },
      isUserSelectable: true,
      ...advertisedLimits(model, this.#environment.settings()),
    }));
  }

  async provideLanguageModelChatResponse(
    { model }: ModelInformation,
    messages: readonly vscode.LanguageModelChatRequestMessage[],
    { tools = [], toolMode, modelOptions }: vscode.ProvideLanguageModelChatResponseOptions,
    progress: vscode.Progress<unknown>,
    token: vscode.CancellationToken,
  ): Promise<void> {
    requireTrust();
    const upstream = await this.#upstreams.open(model, { tools: [...tools], toolMode, modelOptions }, token);
    const chatId = text(modelOptions?._conversationId);
    const report = (part: unknown): void => progress.report(part);
    try {
      await forward(
        { model, chatId, messages, tools, report, signal: abortSignal(token) },
        upstream,
        this.#chats,
        this.#environment,
      );
    } catch (error) {
      if (token.isCancellationRequested) throw new vscode.CancellationError();
      if (!fields(error).syscall) throw error;
      throw new Error(`Manometer cannot store this chat: ${causeOf(error)}. Pick ${model.name} itself to go on.`);
    }
  }

  /** Copilot calls this thousands of times for each request. */
  async provideTokenCount(
    { model }: ModelInformation,
    input: string | vscode.LanguageModelChatRequestMessage,
  ): Promise<number> {
    if (typeof input === 'string') return Math.ceil(countByCharacters(input));
    return sumTokens(
      readBlocks([input]).map(({ entry }) => entry),
      createSizer(model.id),
    );
  }

  dispose(): void {
    this.#changed.dispose();
  }
}
