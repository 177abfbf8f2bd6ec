import type { Session } from './session';

interface Seen {
  readonly wasCritical: boolean;
  /** How many compactions the session had had when it was last critical. */
  readonly compactions?: number;
}

/**
 * Returns a test that is true once for each time that a watched session becomes critical after `startedAt`.
 * Only a compaction arms it again, so a figure that wavers around the mark rings once.
 */
export function createAlarm(startedAt: number): (session: Session) => boolean {
  const seen = new Map<string, Seen>();
  return ({ key, mode, parentId, updatedAt, lastUserAt = 0, reading }) => {
    if (mode !== 'watched' || parentId !== undefined) return false;
    // Agents touch old logs, so a session that is critical at first sight is news only if the user just wrote to it.
    const before = seen.get(key) ?? { wasCritical: lastUserAt <= startedAt };
    if (reading.level !== 'critical') {
      seen.set(key, { ...before, wasCritical: false });
      return false;
    }
    const compactions = reading.events.filter((event) => event.outcome === 'done').length;
    seen.set(key, { wasCritical: true, compactions });
    return !before.wasCritical && before.compactions !== compactions && updatedAt > startedAt;
  };
}
