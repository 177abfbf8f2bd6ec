import type { Session } from './session';

/**
 * Returns a test that is true once for each time that a watched session becomes critical after `startedAt`.
 * Only a compaction arms it again, so a figure that wavers around the mark rings once.
 */
export function createAlarm(startedAt: number): (session: Session) => boolean {
  const compactionsWhenCritical = new Map<string, number>();
  return ({ key, mode, parentId, updatedAt, reading }) => {
    if (mode !== 'watched' || parentId !== undefined || reading.level !== 'critical') return false;
    const compactions = reading.events.filter((event) => event.outcome === 'done').length;
    if (compactionsWhenCritical.get(key) === compactions) return false;
    compactionsWhenCritical.set(key, compactions);
    return updatedAt > startedAt;
  };
}
