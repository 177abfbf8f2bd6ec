import * as vscode from 'vscode';
import { oneLine } from '../engine/format';
import type { App } from './app';

const SCHEME = 'manometer';
const texts = new Map<string, string>();
let opened = 0;

export function register({ context }: App): void {
  context.subscriptions.push(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: (uri) => texts.get(uri.query),
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === SCHEME && texts.delete(uri.query)),
  );
}

/** The address of a read-only plain-text document, which lasts until its editor is closed. */
export function readOnlyUri(title: string, text: string): vscode.Uri {
  const query = String(opened++);
  texts.set(query, text);
  return vscode.Uri.from({ scheme: SCHEME, path: `/${oneLine(title, 60).replace(/[\\/]/g, ' ')}.txt`, query });
}

export async function showReadOnly(title: string, text: string): Promise<void> {
  const { activeTab, viewColumn: active } = vscode.window.tabGroups.activeTabGroup;
  // In the panel's own group the document would cover it.
  const aside = active === vscode.ViewColumn.One ? vscode.ViewColumn.Beside : vscode.ViewColumn.One;
  const viewColumn = activeTab?.input instanceof vscode.TabInputWebview ? aside : active;
  await vscode.window.showTextDocument(readOnlyUri(title, text), { preview: true, viewColumn });
}
