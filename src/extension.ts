import type * as vscode from 'vscode';
import { registerChat } from './editor/chat';
import { registerCompact } from './editor/compact';
import { createApp } from './editor/create-app';
import { registerDemo } from './editor/demo';
import { registerDiagnostics } from './editor/diagnostics';
import { registerDocuments } from './editor/documents';
import { registerForgotten } from './editor/forgotten';
import { registerHooks } from './editor/hooks';
import { registerManagedModels } from './editor/managed';
import { registerModelLimits } from './editor/model-limits';
import { registerNotifications } from './editor/notifications';
import { registerPanel } from './editor/panel';
import { registerSessionPicker } from './editor/session-picker';
import { registerStatusBar } from './editor/status-bar';
import { registerStoredData } from './editor/stored-data';
import { registerSummarize } from './editor/summarize';
import { registerTrim } from './editor/trim';

export function activate(context: vscode.ExtensionContext): void {
  const app = createApp(context);
  registerStatusBar(app);
  registerPanel(app);
  registerSessionPicker(app);
  registerNotifications(app);
  registerModelLimits(app);
  registerDocuments(app);
  registerCompact(app);
  registerTrim(app);
  registerSummarize(app);
  registerChat(app);
  registerManagedModels(app);
  registerForgotten(app);
  registerHooks(app);
  registerDemo(app);
  registerDiagnostics(app);
  registerStoredData(app);
}
