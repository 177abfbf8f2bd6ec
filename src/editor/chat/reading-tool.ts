import * as vscode from 'vscode';
import { vscodeChat } from '../../agents/vscode-chat';
import { sessionKey } from '../../engine/session';
import type { App } from '../app';
import type { FocusedChat } from './focused-chat';
import { readingText } from './reading-text';
import { callingSessionId } from './session-uri';

/** Tells an agent the reading of its own chat, and never that of the session which happens to be shown. */
export function readingTool({ sessions }: App, focused: FocusedChat): vscode.LanguageModelTool<unknown> {
  async function answer(id: string | undefined): Promise<string> {
    if (!id) return 'There is no reading, because this call does not come from a local chat.';
    const known = sessions.get(sessionKey(vscodeChat.id, id));
    if (known?.mode === 'managed') return readingText(known);
    const fresh = (await focused.read(id).catch(() => undefined))?.session;
    if (fresh?.id === id) return readingText(fresh);
    if (!known) return 'There is no reading of this chat yet.';
    return `${readingText(known)}\nThe newest calls may be missing from these figures.`;
  }

  return {
    prepareInvocation: () => ({ invocationMessage: 'Reading the context pressure' }),
    async invoke({ toolInvocationToken }) {
      const text = await answer(callingSessionId(toolInvocationToken));
      return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(text)]);
    },
  };
}
