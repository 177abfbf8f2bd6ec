import type { Reading } from './reading';

/** What a log says about its session, apart from the thread. */
export interface SessionFacts {
  id?: string;
  title?: string;
  cwd?: string;
  /** Set for a sub-agent. */
  parentId?: string;
  /** When the user last wrote, in milliseconds since the epoch. */
  lastUserAt?: number;
  /** The chat's next request goes to a managed model. */
  viaManometer?: boolean;
}

/** A session as every interface shows it. Plain data, and small enough to send at each change. */
export interface Session extends Readonly<SessionFacts> {
  /** See `sessionKey`. */
  readonly key: string;
  readonly id: string;
  readonly agent: string;
  readonly agentName: string;
  readonly mode: 'watched' | 'managed' | 'demo';
  readonly file?: string;
  readonly updatedAt: number;
  readonly reading: Reading;
  /** Why this reading is the last good one, and not the current one. */
  readonly problem?: string;
}

export function sessionKey(agent: string, id: string): string {
  return `${agent}:${id}`;
}

/** Keeps the order, but puts each sub-agent after its parent. */
export function inFamilyOrder(sessions: readonly Session[]): Session[] {
  const parentKey = ({ agent, parentId }: Session): string | undefined =>
    parentId === undefined ? undefined : sessionKey(agent, parentId);
  const ordered = new Set<Session>();
  const visit = (session: Session): void => {
    if (ordered.has(session)) return;
    ordered.add(session);
    for (const child of sessions) if (parentKey(child) === session.key) visit(child);
  };
  for (const session of sessions) if (session.parentId === undefined) visit(session);
  for (const orphan of sessions) visit(orphan);
  return [...ordered];
}
