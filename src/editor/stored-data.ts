import { rm } from 'node:fs/promises';
import * as vscode from 'vscode';
import { currentPlace } from '../agents/place';
import { sessionsDir } from '../store/session-dir';
import { evictedTextDirs } from '../trim/evicted-text';
import type { App } from './app';
import { registerCommand } from './command';

const WHAT_BREAKS = [
  'Managed chats in this workspace lose their summaries and their undo.',
  'Trimmed sessions, in every workspace, can no longer read back what their stubs name.',
  'All pins are lost.',
  "The agents' own logs and your settings are not touched.",
];

export function register(app: App): void {
  registerCommand(app, 'deleteStoredData', async () => {
    const detail = WHAT_BREAKS.join('\n');
    if (
      !(await vscode.window.showWarningMessage('Delete what Manometer has stored?', { modal: true, detail }, 'Delete'))
    )
      return;
    const dirs = [...[app.workspaceStorage, app.globalStorage].map(sessionsDir), ...evictedTextDirs(currentPlace([]))];
    for (const dir of dirs) await rm(dir, { recursive: true, force: true });
    app.monitor.restart();
    void vscode.window.showInformationMessage('Deleted the stored data.');
  });
}
