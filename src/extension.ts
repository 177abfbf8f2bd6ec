import { setImmediate as nextTask } from 'node:timers/promises';
import type * as vscode from 'vscode';
import { createApp } from './editor/create-app';

/** The worker starts first, and reads the logs while the features' bundle is parsed in a later task. */
export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const app = createApp(context);
  await nextTask();
  const features: typeof import('./editor/features') = require(context.asAbsolutePath('dist/features.js'));
  await features.registerFeatures(app);
}
