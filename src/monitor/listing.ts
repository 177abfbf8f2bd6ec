import type { Session } from '../engine/session';

/** Holds for each kind apart, so that a swarm of sub-agents displaces no main session. */
export const MOST_LISTED = 100;

/** A session is blank until something is said in it. VS Code saves a chat as soon as its view is open. */
export function kindOf({ parentId, lastUserAt, reading }: Session): 'main' | 'subAgent' | 'blank' {
  const { anchorTokens, tailEntries, events } = reading;
  if (lastUserAt === undefined && anchorTokens === undefined && tailEntries + events.length === 0) return 'blank';
  return parentId === undefined ? 'main' : 'subAgent';
}

/** The newest sessions, and the one on screen however old it is. */
export function newestSessions(sessions: readonly Session[], shownKey: string | undefined): Session[] {
  const counts = { main: 0, subAgent: 0, blank: 0 };
  return sessions
    .toSorted((a, b) => b.updatedAt - a.updatedAt)
    .filter((session) => ++counts[kindOf(session)] <= MOST_LISTED || session.key === shownKey);
}
