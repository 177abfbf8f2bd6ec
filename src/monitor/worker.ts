import { parentPort, workerData } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import type { Settings } from '../engine/settings';
import { type ChatJobs, chatJobs } from './chat-jobs';
import type { MonitorConfig, MonitorEvents } from './protocol';
import { type SessionJobs, sessionJobs } from './session-jobs';
import { Tracker } from './tracker';
import { type TrimJobs, trimJobs } from './trim-jobs';

/** What the editor can ask of the worker. */
export type MonitorJobs = SessionJobs &
  ChatJobs &
  TrimJobs & {
    useSettings(settings: Settings): void;
    show(key: string | undefined): void;
  };

const config: MonitorConfig = workerData;
const tracker: Tracker = new Tracker(config, {
  sessionsChanged: (changed, keys) => editor.sessionsChanged(changed, keys),
  // The first logs are read before the channel below exists.
  log: (level, message) => queueMicrotask(() => editor.log(level, message)),
});
const jobs: MonitorJobs = {
  ...sessionJobs(tracker),
  ...chatJobs(tracker),
  ...trimJobs(tracker),
  useSettings: (settings) => tracker.useSettings(settings),
  show: (key) => tracker.show(key),
};
const editor = createBirpc<MonitorEvents, MonitorJobs>(jobs, {
  post: (message) => parentPort?.postMessage(message),
  on: (listener) => parentPort?.on('message', listener),
  eventNames: ['sessionsChanged', 'log'],
});
