import { causeOf } from '../errors';
import { countWithTokenizer } from '../logs/count';
import { sweepEvictedText } from '../trim/evicted-text';
import { type Choice, planTrim, type TrimPlan } from '../trim/plan';
import { figuresOf, gains, type Preview } from '../trim/preview';
import { writeTrim } from '../trim/write';
import type { Tracker } from './tracker';

export interface Trimmed {
  readonly file: string;
  readonly before: number;
  readonly after: number;
}

export interface TrimJobs {
  previewTrim(key: string): Preview;
  /** Undefined where there is nothing to gain. */
  trim(key: string, choice: Choice): Promise<Trimmed | undefined>;
}

export function trimJobs(tracker: Tracker): TrimJobs {
  sweepEvictedText(tracker.config.place).catch((error: unknown) =>
    tracker.warn(`Cannot clean up evicted text: ${causeOf(error)}`),
  );

  function plan(key: string, choice?: Choice): TrimPlan {
    const file = tracker.sessionOf(key)?.file;
    if (!file) throw new Error('the session is gone');
    const { place, settings } = tracker.config;
    return planTrim(file, { place, settings, choice, countText: countWithTokenizer });
  }

  return {
    previewTrim: (key) => plan(key).preview,

    async trim(key, choice) {
      const planned = plan(key, choice);
      if (!gains(figuresOf(planned.preview))) return undefined;
      const { before, after } = await writeTrim(planned);
      return { file: planned.copyFile, before, after };
    },
  };
}
