import { setImmediate as nextTask } from 'node:timers/promises';
import type * as vscode from 'vscode';
import { createApp } from './editor/create-app';
import { registerStatusBar } from './editor/status-bar';

/** The gauge starts first. The rest loads in later tasks, so that no other extension waits long for the thread. */
export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const app = createApp(context);
  registerStatusBar(app);
  await nextTask();
  const features: typeof import('./editor/features') = require(context.asAbsolutePath('dist/features.js'));
  await nextTask();
  await features.registerFeatures(app);
}
