import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { causeOf } from '../../errors';
import type { CopilotFolders } from '../../monitor/chat-activity';
import type { App } from '../app';
import type { FocusedChat } from './focused-chat';

const COPILOT_FOLDER = 'GitHub.copilot-chat';

/** An export takes about 40 ms a megabyte, so these pauses keep exporting to an eighth of the time. */
const PAUSE = { leastMs: 500, msPerByte: 300 / 2 ** 20 };
/** Nothing is written when a turn ends, so a running turn is looked at again, ever more rarely. */
const LOOK_AGAIN = { firstMs: 250, growth: 2, lastMs: 64_000 };
/** A managed session needs no export. The activity counts as its own until it has been quiet for this long. */
const MANAGED_QUIET_MS = 5000;

/** Keeps the focused chat's session current while Copilot works, between VS Code's saves or without them. */
export async function followChats({ context, monitor, sessions, log }: App, focused: FocusedChat): Promise<void> {
  const folders: CopilotFolders = {
    transcripts: context.storageUri && path.join(context.storageUri.fsPath, '..', COPILOT_FOLDER, 'transcripts'),
    logs: path.join(context.logUri.fsPath, '..', COPILOT_FOLDER),
  };
  let stopped = false;
  context.subscriptions.push({
    dispose: () => {
      stopped = true;
    },
  });

  const logged = new Set<string>();
  let lookAgainMs: number | undefined;
  while (!stopped) {
    // The wait fails when the worker is replaced, and goes on with the new one.
    const active = await monitor.jobs.awaitChatActivity(folders, lookAgainMs).catch(() => undefined);
    const startedAt = performance.now();
    const { shown } = sessions;
    if (shown?.mode === 'managed' && Date.now() - shown.updatedAt < MANAGED_QUIET_MS) {
      lookAgainMs = MANAGED_QUIET_MS;
    } else if (active !== undefined) {
      const nextMs = active ? LOOK_AGAIN.firstMs : (lookAgainMs ?? LOOK_AGAIN.firstMs) * LOOK_AGAIN.growth;
      const chat = await focused.read().catch((error: unknown) => {
        const cause = causeOf(error).replace(/manometer-chat-\w+/g, '…');
        if (!logged.has(cause)) log.warn(`Cannot export the chat, so its reading waits for a save: ${cause}`);
        logged.add(cause);
      });
      lookAgainMs = chat?.running && nextMs <= LOOK_AGAIN.lastMs ? nextMs : undefined;
    }
    // Over a slow connection it takes longer, and then gets half the time at most.
    await delay(Math.max(PAUSE.leastMs, focused.exportedBytes * PAUSE.msPerByte, performance.now() - startedAt));
  }
}
