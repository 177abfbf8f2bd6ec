import * as vscode from 'vscode';
import { READING_TOOL } from '../../monitor/chat-export';
import type { App } from '../app';
import { FocusedChat } from './focused-chat';
import { followChats } from './follow';
import { readingTool } from './reading-tool';
import { CHAT_AGENT } from './session-uri';
import { summarizeChat } from './summarize';

export function registerChat(app: App): void {
  const focused = new FocusedChat(app);
  app.remedies.push(async (session) =>
    session.agent === CHAT_AGENT && session.mode === 'watched' ? [summarizeChat(app, session, focused)] : [],
  );
  app.context.subscriptions.push(vscode.lm.registerTool(READING_TOOL, readingTool(app, focused)));
  void followChats(app, focused);
}
