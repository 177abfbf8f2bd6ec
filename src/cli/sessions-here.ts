import { AGENTS } from '../agents';
import type { Place } from '../agents/agent';
import { belongsHere, listLogs, newestFirst } from '../logs/discover';

/** The logs of the place's folders, newest first. */
export function sessionsHere(place: Place): string[] {
  return AGENTS.flatMap((agent) => agent.roots(place).flatMap((root) => listLogs(agent, root).logs))
    .filter((log) => belongsHere(log, place))
    .sort(newestFirst)
    .map(({ file }) => file);
}
