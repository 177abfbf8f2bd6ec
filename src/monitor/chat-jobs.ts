import type { Tracker } from './tracker';

export type ChatJobs = object;

export function chatJobs(_tracker: Tracker): ChatJobs {
  return {};
}
