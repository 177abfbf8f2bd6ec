import * as vscode from 'vscode';
import type { App } from '../app';
import { registerCommand } from '../command';
import { attachPanel } from './panel';

const VIEW_TYPE = 'manometer.panel';

export function register(app: App): void {
  let open: vscode.WebviewPanel | undefined;
  const adopt = (view: vscode.WebviewPanel): void => {
    // VS Code restores a hidden panel only when its tab is chosen, and by then the command may have made another.
    open?.dispose();
    open = view;
    view.onDidDispose(() => {
      if (open === view) open = undefined;
    });
    attachPanel(app, view);
  };

  registerCommand(app, 'showPanel', () => {
    if (open) open.reveal();
    else adopt(vscode.window.createWebviewPanel(VIEW_TYPE, 'Manometer', vscode.ViewColumn.Beside));
  });
  app.context.subscriptions.push(
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, { deserializeWebviewPanel: async (view) => adopt(view) }),
  );
}
