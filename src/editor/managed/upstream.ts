import * as vscode from 'vscode';
import { fields } from '../../agents/narrow';
import type { Upstream } from '../../managed/forward';
import { type ManagedModel, managedId } from '../../managed/models';
import type { PartFactory } from '../../managed/parts';

export const make: PartFactory<unknown> = {
  text: (value) => new vscode.LanguageModelTextPart(value),
  call: (callId, tool, input) => new vscode.LanguageModelToolCallPart(callId, tool, input),
  result: (callId, content) => new vscode.LanguageModelToolResultPart(callId, content),
  data: ({ data, mimeType }) => new vscode.LanguageModelDataPart(data, mimeType),
};

/** The models behind the managed ones. Looking one up can make its provider list all its models over the network. */
export class Upstreams implements vscode.Disposable {
  readonly #found = new Map<string, vscode.LanguageModelChat>();
  readonly #listener = vscode.lm.onDidChangeChatModels(() => this.#found.clear());

  async open(
    model: ManagedModel,
    options: vscode.LanguageModelChatRequestOptions,
    token: vscode.CancellationToken,
  ): Promise<Upstream<unknown>> {
    const chat = this.#found.get(managedId(model)) ?? (await this.#find(model));
    const justification = 'Manometer forwards the requests of a managed model to it.';
    return {
      make,
      async send(messages, purpose) {
        const converted = messages.map(({ role, content, name }) =>
          Object.assign(new vscode.LanguageModelChatMessage(role, [], name), { content }),
        );
        return (await chat.sendRequest(converted, { justification, ...(purpose === 'request' && options) }, token))
          .stream;
      },
    };
  }

  dispose(): void {
    this.#listener.dispose();
  }

  async #find(model: ManagedModel): Promise<vscode.LanguageModelChat> {
    const candidates = await vscode.lm.selectChatModels({ vendor: model.vendor, id: model.id });
    const chat = candidates.find(({ name }) => name === model.name) ?? candidates[0];
    if (!chat)
      throw new Error(
        `${model.name}, the model behind this one, is not available. Add it again, or pick another model.`,
      );
    this.#found.set(managedId(model), chat);
    return chat;
  }
}

/** VS Code has the capabilities of a model, though its typings do not. */
export function describeModel(chat: vscode.LanguageModelChat): Omit<ManagedModel, 'contextWindow' | 'maxOutput'> {
  const { vendor, id, name, family, version, maxInputTokens } = chat;
  const capabilities = fields(fields(chat).capabilities);
  return {
    vendor,
    id,
    name,
    family,
    version,
    toolCalling: capabilities.supportsToolCalling !== false,
    imageInput: capabilities.supportsImageToText === true,
    inputLimit: Math.floor(maxInputTokens) || undefined,
  };
}

export function abortSignal(token: vscode.CancellationToken): AbortSignal {
  const controller = new AbortController();
  if (token.isCancellationRequested) controller.abort();
  token.onCancellationRequested(() => controller.abort());
  return controller.signal;
}
