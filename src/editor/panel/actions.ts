import * as vscode from 'vscode';
import type { App } from '../app';
import { showReadOnly } from '../documents';
import type { Action } from './protocol';

/** `column` is the panel's own. */
export async function runAction({ sessions }: App, action: Action, column?: vscode.ViewColumn): Promise<void> {
  switch (action.type) {
    case 'ready':
      return;
    case 'pick':
      return sessions.pick(action.key);
    case 'openSettings':
      return vscode.commands.executeCommand('workbench.action.openSettings', 'manometer');
    case 'openItem': {
      const text = await sessions.sourceOf(action.key)?.entryText(action.key, action.entryId);
      if (text === undefined) throw new Error('That item has left the context.');
      await stepAside(column);
      return showReadOnly(action.title, text || 'The log holds no text for this item: it is an image, or encrypted.');
    }
    default: {
      const { type, ...argument } = action;
      if (type === 'showForgotten') await stepAside(column);
      return vscode.commands.executeCommand(`manometer.${type}`, argument);
    }
  }
}

/** A document opens in the active group, where it would cover the panel. */
async function stepAside(column: vscode.ViewColumn | undefined): Promise<void> {
  const group = column === vscode.ViewColumn.One ? 'Second' : 'First';
  await vscode.commands.executeCommand(`workbench.action.focus${group}EditorGroup`);
}
