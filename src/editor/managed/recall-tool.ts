import * as vscode from 'vscode';
import { amount, fields } from '../../agents/narrow';
import { threadDir } from '../../managed/address';
import { recallFrom } from '../../managed/archives';
import type { App } from '../app';
import { callingSessionId } from '../chat/session-uri';
import { requireTrust } from '../command';
import { make } from './upstream';

/** The chat is the one that VS Code says is calling. No input can name another. */
export function registerRecallTool({ context, workspaceStorage }: App): void {
  const tool: vscode.LanguageModelTool<unknown> = {
    prepareInvocation: () => ({ invocationMessage: 'Recalling evicted content' }),
    async invoke({ input, toolInvocationToken }) {
      requireTrust();
      const chatId = callingSessionId(toolInvocationToken);
      if (chatId === undefined) throw new Error('This tool works only inside a managed chat.');
      const { ref, page } = fields(input);
      const dirOf = (scope: string): string => threadDir(workspaceStorage, { chatId, scope });
      const { text, note, attachments } = await recallFrom(dirOf, String(ref), amount(page) ?? 1);
      const result = new vscode.LanguageModelToolResult([]);
      result.content = [make.text(text + (note ?? '')), ...attachments.map(make.data)];
      return result;
    },
  };
  context.subscriptions.push(vscode.lm.registerTool('manometer_recall', tool));
}
