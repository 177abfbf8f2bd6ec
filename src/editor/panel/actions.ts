import * as vscode from 'vscode';
import type { App } from '../app';
import { showReadOnly } from '../documents';
import type { Action } from './protocol';

export async function runAction({ sessions }: App, action: Action): Promise<void> {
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
      return showReadOnly(action.title, text || 'The log holds no text for this item: it is an image, or encrypted.');
    }
    default: {
      const { type, ...argument } = action;
      return vscode.commands.executeCommand(`manometer.${type}`, argument);
    }
  }
}
