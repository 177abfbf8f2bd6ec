import { join } from 'node:path';
import { expect } from 'vitest';
import type { ModelRequest } from '../../model/server';
import { type Editor, readFileCall, retry, sourceFile } from '../harness';

export const MODEL = { id: 'scripted', name: 'Scripted', maxInputTokens: 60_000, maxOutputTokens: 4000 };
export const MANAGED = { vendor: 'manometer', id: 'customendpoint/scripted' };
export const INPUT_LIMIT = 50_000;

/** About 1,000 tokens. */
export const fileText = (n: number) => sourceFile(n).split('\n').slice(0, 68).join('\n');
export const files = (count: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`src/f${n}.ts`, fileText(n)]));
export const read = (editor: Editor, n: number) => readFileCall(join(editor.sandbox.workspace, `src/f${n}.ts`));

export const textOf = ({ messages }: ModelRequest) => messages.map(({ text }) => text).join('\n');
export const isOurSummary = (request: ModelRequest) =>
  request.tools.length === 0 && textOf(request).includes('Below is the older part of a conversation');

/** Puts the scripted model behind Manometer as a user does, and resolves to what they were shown. */
export async function manageModel(editor: Editor) {
  await editor.palette('Manometer: Manage a Model');
  await editor.page.getByPlaceholder('One of your own models').waitFor();
  const offered = await editor.quickPickItems();
  await editor.pick('Scripted');
  await editor.answer('The max output', '4k');
  const input = editor.quickInput.filter({ hasText: 'The context window' }).locator('input[type=text]');
  const suggestedWindow = await input.inputValue();
  await input.press('Enter');
  const message = await editor.notification('in the model picker');
  await editor.clearNotifications();
  await retry(async () => {
    await editor.command('workbench.action.chat.open');
    await editor.command('workbench.action.chat.openModelPicker');
    await editor.page.getByPlaceholder('Search models').fill('Manometer', { timeout: 5000 });
    await editor.page.locator('.action-widget').getByText('Scripted (Manometer)').waitFor({ timeout: 5000 });
  });
  await editor.screenshot('managed-picker');
  await editor.page.keyboard.press('Escape');
  editor.model.maxPromptTokens[MODEL.id] = MODEL.maxInputTokens;
  return { offered, suggestedWindow, message };
}

/** Sends a message to the managed model, and expects the turn to end well. */
export async function say(editor: Editor, words: string) {
  const result = await editor.chat(words, MANAGED);
  expect(result.errorDetails).toBeUndefined();
  return result;
}

/** The two figures of the status bar, as a screen reader gives them. */
export async function gauge(editor: Editor) {
  const figures = /([\d,]+) of ([\d,]+) tokens/.exec((await editor.statusLabel()) ?? '') ?? [];
  const [tokens, limit] = [1, 2].map((i) => Number(figures[i]?.replaceAll(',', '')));
  return { tokens, limit };
}
