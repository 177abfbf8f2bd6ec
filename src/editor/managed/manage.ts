import * as vscode from 'vscode';
import { OUTPUT_RESERVE_TOKENS } from '../../engine/budget';
import { lookUpModel } from '../../engine/catalogue';
import { exactTokens, shortTokens } from '../../engine/format';
import { SETTING_NAMES, type Settings, userLimits } from '../../engine/settings';
import { budgetOf, canManage, editorProblem, type ManagedModel, managedId, managedName } from '../../managed/models';
import type { App } from '../app';
import { registerCommand, requireTrust } from '../command';
import { askTokens } from '../model-limits';
import { plainLabel, plainNotice } from '../plain-text';
import type { Provider } from './provider';
import { describeModel } from './upstream';

export function registerManageCommands(app: App, provider: Provider): void {
  registerCommand(app, 'manageModel', async () => {
    requireTrust();
    const problem = editorProblem(vscode.version);
    if (problem) throw new Error(problem);
    const managed = await provider.models();
    const chat = await pickModel(managed);
    const { settings } = app.configuration;
    const earlier = chat && managed.find((model) => managedId(model) === managedId(chat));
    const model = chat && (await askLimits(chat, earlier, settings));
    if (!model) return;
    await provider.setModel(managedId(model), model);

    const { inputLimit, window, outputReserve } = budgetOf(model, settings);
    const isOverruled = [window, outputReserve].some(({ source }) => source === 'user');
    const basis = isOverruled ? `, by your setting ${SETTING_NAMES.models}` : '';
    const limit = `Its input limit is ${exactTokens(inputLimit)} tokens${basis}.`;
    void vscode.window.showInformationMessage(
      plainNotice(`Pick "${managedName(model)}" in the model picker of a Local chat. ${limit}`),
    );
  });

  registerCommand(app, 'stopManagingModel', async () => {
    const items = (await provider.models()).map((model) => ({
      label: plainLabel(managedName(model)),
      description: `${shortTokens(model.contextWindow)} window`,
      model,
    }));
    if (items.length === 0) throw new Error('No model is managed.');
    const model = (await vscode.window.showQuickPick(items, { title: 'Stop Managing a Model' }))?.model;
    if (!model) return;
    await provider.setModel(managedId(model));
    void vscode.window.showInformationMessage(
      plainNotice(`Removed "${managedName(model)}". Its chats keep their whole history: pick another model to go on.`),
    );
  });
}

async function pickModel(managed: readonly ManagedModel[]): Promise<vscode.LanguageModelChat | undefined> {
  const items = (await vscode.lm.selectChatModels()).filter(canManage).map((chat) => ({
    label: plainLabel(chat.name),
    description: plainLabel(managedId(chat)),
    detail: managed.some((model) => managedId(model) === managedId(chat))
      ? 'Managed. Pick it to change its limits.'
      : undefined,
    chat,
  }));
  if (items.length === 0) {
    throw new Error(
      'There is no model to manage. Add one with your own key in "Chat: Manage Language Models". GitHub-hosted models cannot be managed, because each tool round might be billed as a request.',
    );
  }
  const options = {
    title: 'Manage a Model',
    placeHolder: 'One of your own models. GitHub-hosted ones cannot be managed.',
  };
  return (await vscode.window.showQuickPick(items, options))?.chat;
}

/** VS Code states a model's input limit but not its max output, so the window can be suggested only after that. */
async function askLimits(
  chat: vscode.LanguageModelChat,
  earlier: ManagedModel | undefined,
  settings: Settings,
): Promise<ManagedModel | undefined> {
  const described = describeModel(chat);
  const own = { ...earlier, ...userLimits(settings, chat.id) };
  const listed = lookUpModel(chat.id);
  const title = `Manage ${plainLabel(chat.name)}`;
  const maxOutput = await askTokens({
    title,
    prompt: 'The max output: the tokens kept free for each answer.',
    value: own.maxOutput ?? (listed?.maxOutput && Math.min(listed.maxOutput, OUTPUT_RESERVE_TOKENS)),
  });
  if (!maxOutput) return undefined;
  const contextWindow = await askTokens({
    title,
    prompt: 'The context window: input and output together, in tokens.',
    value: own.contextWindow ?? (described.inputLimit ? described.inputLimit + maxOutput : listed?.contextWindow),
  });
  return contextWindow ? { ...described, contextWindow, maxOutput } : undefined;
}
