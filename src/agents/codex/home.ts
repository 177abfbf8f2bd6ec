import path from 'node:path';
import type { LogRoot, Place } from '../agent';

export function codexHome({ env, home }: Place): string {
  return env.CODEX_HOME || path.join(home, '.codex');
}

/** Rollouts are filed by the day on which they began, whatever their folder. */
export function roots(place: Place): LogRoot[] {
  return [
    {
      dir: path.join(codexHome(place), 'sessions'),
      enters: (names) => names.length <= 3 && /^\d+$/.test(names.at(-1) ?? ''),
      isLog: (names) => /^rollout-.*\.jsonl$/.test(names.at(-1) ?? ''),
    },
  ];
}
