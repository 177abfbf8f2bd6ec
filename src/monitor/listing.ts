import type { Session } from '../engine/session';

/** Holds for main sessions and for sub-agents apart, so that a swarm of sub-agents displaces no session. */
export const MOST_LISTED = 100;

/** The newest sessions, and the one on screen however old it is. */
export function newestSessions(sessions: readonly Session[], shownKey: string | undefined): Session[] {
  const room = { main: MOST_LISTED, subAgent: MOST_LISTED };
  return sessions
    .toSorted((a, b) => b.updatedAt - a.updatedAt)
    .filter(({ key, parentId }) => room[parentId === undefined ? 'main' : 'subAgent']-- > 0 || key === shownKey);
}

/** VS Code saves a chat as soon as its view is open, before anybody has written to it. */
export function hasBegun({ lastUserAt, reading: { anchorTokens, tailEntries, events } }: Session): boolean {
  return lastUserAt !== undefined || anchorTokens !== undefined || tailEntries > 0 || events.length > 0;
}
