import * as vscode from 'vscode';
import { fields } from '../agents/narrow';
import type { Figure, ModelLimits } from '../engine/budget';
import { parseTokens, SOURCE_LABELS, shortTokens } from '../engine/format';
import type { App } from './app';
import { registerCommand, targetSession } from './command';
import { plainLabel } from './plain-text';

interface TokenQuestion {
  readonly title: string;
  readonly prompt: string;
  readonly value?: number;
  readonly placeHolder?: string;
  /** An empty answer is allowed, and gives null. */
  readonly optional?: boolean;
}

export function register(app: App): void {
  registerCommand(app, 'setModelLimits', async (argument) => {
    const model =
      (fields(argument).key ? targetSession(app, argument).reading.model : undefined) ?? (await pickModel(app));
    const limits = model ? await askLimits(app, model) : undefined;
    if (model && limits) await store(model, limits);
  });
}

/** Undefined when the user cancels. */
export async function askTokens({ value, optional, ...question }: TokenQuestion): Promise<number | null | undefined> {
  const answer = await vscode.window.showInputBox({
    ...question,
    value: value?.toString(),
    ignoreFocusOut: true,
    validateInput: (input) =>
      parseTokens(input) || (optional && !input.trim())
        ? undefined
        : 'Enter a number of tokens, such as 200000 or 200k.',
  });
  return answer === undefined ? undefined : (parseTokens(answer) ?? null);
}

async function pickModel({ sessions, configuration }: App): Promise<string | undefined> {
  const inUse = [sessions.shown, ...sessions.all].flatMap((session) => session?.reading.model ?? []);
  const models = [...new Set([...inUse, ...Object.keys(configuration.settings.models)])];
  const items = [
    ...models.map((model) => ({ label: plainLabel(model), model })),
    { label: '$(edit) Another model…', model: undefined },
  ];
  const picked =
    models.length > 0 ? await vscode.window.showQuickPick(items, { title: 'Set the limits of a model' }) : items[0];
  if (!picked || picked.model) return picked?.model;
  return (
    await vscode.window.showInputBox({ title: 'Set Model Limits', prompt: "The model's id, as the agent logs it" })
  )?.trim();
}

async function askLimits({ sessions, configuration }: App, model: string): Promise<ModelLimits | undefined> {
  const own = configuration.settings.models[model];
  const budget = sessions.all.find((session) => session.reading.model === model)?.reading.budget;
  const ask = (prompt: string, value?: number, figure?: Figure): ReturnType<typeof askTokens> =>
    askTokens({
      title: `Limits of ${plainLabel(model)}`,
      prompt: `${prompt} Leave it empty to let Manometer decide.`,
      value,
      placeHolder: figure && `Now ${shortTokens(figure.tokens)} (${SOURCE_LABELS[figure.source]})`,
      optional: true,
    });
  const contextWindow = await ask('The context window, in tokens.', own?.contextWindow, budget?.window);
  if (contextWindow === undefined) return undefined;
  const maxOutput = await ask('The max output, in tokens.', own?.maxOutput, budget?.outputReserve);
  if (maxOutput === undefined) return undefined;
  return { ...(contextWindow && { contextWindow }), ...(maxOutput && { maxOutput }) };
}

/** Writes to the workspace's settings where they name the model, because they would hide the user's. */
async function store(model: string, limits: ModelLimits): Promise<void> {
  const settings = vscode.workspace.getConfiguration('manometer');
  const { globalValue, workspaceValue } = settings.inspect('models') ?? {};
  const inWorkspace = Object.hasOwn(fields(workspaceValue), model);
  const others = Object.entries(fields(inWorkspace ? workspaceValue : globalValue)).filter(([id]) => id !== model);
  const entries = Object.keys(limits).length > 0 ? [...others, [model, limits]] : others;
  await settings.update('models', entries.length > 0 ? Object.fromEntries(entries) : undefined, !inWorkspace);
}
