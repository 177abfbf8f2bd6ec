import type * as vscode from 'vscode';
import { registerChat } from './editor/chat';
import { registerCompact } from './editor/compact';
import { createApp } from './editor/create-app';
import { registerDocuments } from './editor/documents';
import { registerForgotten } from './editor/forgotten';
import { registerHooks } from './editor/hooks';
import { registerManagedModels } from './editor/managed';
import { registerPanel } from './editor/panel';
import { registerStatusBar } from './editor/status-bar';
import { registerSummarize } from './editor/summarize';
import { registerTrim } from './editor/trim';

export function activate(context: vscode.ExtensionContext): void {
  const app = createApp(context);
  registerStatusBar(app);
  registerPanel(app);
  registerDocuments(app);
  registerCompact(app);
  registerTrim(app);
  registerSummarize(app);
  registerChat(app);
  registerManagedModels(app);
  registerForgotten(app);
  registerHooks(app);
}
