import { type Detail, describeThread } from '../engine/detail';
import { type ForgottenItem, findForgotten } from '../engine/forgotten';
import { keyOfLog } from '../logs/describe';
import { LogFile } from '../logs/log-file';
import type { Tracker } from './tracker';

export interface SessionJobs {
  detail(key: string): Detail | undefined;
  entryText(key: string, entryId: string): string | undefined;
  forgotten(key: string, eventId: string): readonly ForgottenItem[];
}

/** Answers the questions about a session that need its text. */
export function sessionJobs(tracker: Tracker): SessionJobs {
  return {
    detail(key) {
      const log = tracker.logOf(key, 'detail');
      const session = tracker.sessionOf(key);
      return log && session && describeThread(log.thread, session.reading, tracker.config.settings);
    },

    entryText(key, entryId) {
      const entries = tracker.logOf(key, 'detail')?.thread.entries;
      return entries?.find((entry) => entry.id === entryId)?.text;
    },

    forgotten(key, eventId) {
      const fresh = tracker.logOf(key)?.forgotten;
      if (fresh) return fresh(eventId);
      const file = tracker.sessionOf(key)?.file;
      const { place } = tracker.config;
      if (!file) return [];
      return findForgotten(eventId, (observer) => {
        // An observer sees only the log's own session.
        if (keyOfLog(file, new LogFile(file, { place, observer }).read()) !== key)
          throw new Error("This sub-agent shares its parent's log, so what it forgot cannot be listed.");
      });
    },
  };
}
