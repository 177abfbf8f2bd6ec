import type { Tracker } from './tracker';

export type TrimJobs = object;

export function trimJobs(_tracker: Tracker): TrimJobs {
  return {};
}
