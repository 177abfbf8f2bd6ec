import * as vscode from 'vscode';
import { vscodeChat } from '../../agents/vscode-chat';
import { READING_TOOL } from '../../monitor/chat-export';
import type { App } from '../app';
import { FocusedChat } from './focused-chat';
import { followChats } from './follow';
import { readingTool } from './reading-tool';
import { summarizeChat } from './summarize';

export function register(app: App): void {
  const focused = new FocusedChat(app);
  app.remedies.push(async (session) =>
    session.agent === vscodeChat.id && session.mode === 'watched' ? [summarizeChat(app, session, focused)] : [],
  );
  app.context.subscriptions.push(vscode.lm.registerTool(READING_TOOL, readingTool(app, focused)));
  void followChats(app, focused);
}
