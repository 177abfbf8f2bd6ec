import { setImmediate as nextTask } from 'node:timers/promises';
import type { App } from './app';
import { registerChat } from './chat';
import { registerCompact } from './compact';
import { registerDemo } from './demo';
import { registerDiagnostics } from './diagnostics';
import { registerDocuments } from './documents';
import { registerForgotten } from './forgotten';
import { registerHooks } from './hooks';
import { registerModelLimits } from './model-limits';
import { registerNotifications } from './notifications';
import { registerPanel } from './panel';
import { registerSessionPicker } from './session-picker';
import { registerStoredData } from './stored-data';
import { registerSummarize } from './summarize';
import { registerTrim } from './trim';

/** All but the gauge. A bundle of its own: see `extension.ts`. */
export async function registerFeatures(app: App): Promise<void> {
  registerPanel(app);
  registerSessionPicker(app);
  registerNotifications(app);
  registerModelLimits(app);
  registerDocuments(app);
  registerCompact(app);
  registerTrim(app);
  registerSummarize(app);
  registerChat(app);
  registerForgotten(app);
  registerHooks(app);
  registerDemo(app);
  registerDiagnostics(app);
  registerStoredData(app);
  await nextTask();
  (await import('./managed')).registerManagedModels(app);
}
