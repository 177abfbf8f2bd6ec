import type { Session } from '../engine/session';
import type { Call } from '../engine/thread';
import { kindOf, newestSessions } from './listing';
import type { MonitorEvents, SessionChange } from './protocol';

const MOST_REPORTS_LOGGED = 20;

/** Tells the editor what changed. Where several origins hold one session, the one written last stands for it. */
export class Publisher {
  shownKey: string | undefined;

  readonly #events: MonitorEvents;
  readonly #onRemove: (origin: string) => void;
  readonly #byOrigin = new Map<string, readonly Session[]>();
  readonly #lastLogged = new Map<string, number>();
  readonly #warned = new Set<string>();
  #sent = new Map<string, Session>();
  #sending: NodeJS.Immediate | undefined;

  constructor(events: MonitorEvents, onRemove: (origin: string) => void) {
    this.#events = events;
    this.#onRemove = onRemove;
    this.#sendSoon();
  }

  origins(): string[] {
    return [...this.#byOrigin.keys()];
  }

  originOf(key: string): string | undefined {
    return this.#newest().get(key)?.origin;
  }

  sessionOf(key: string): Session | undefined {
    return this.#newest().get(key)?.session;
  }

  hasProblem(origin: string): boolean {
    return this.#byOrigin.get(origin)?.[0]?.problem !== undefined;
  }

  put(origin: string, sessions: readonly Session[]): void {
    this.#byOrigin.set(origin, sessions);
    this.#sendSoon();
  }

  /** Keeps the last good reading, and marks it. A file that never read is usually one that was only just made. */
  fail(origin: string, cause: string): void {
    const marked = this.#byOrigin.get(origin)?.map((session) => ({ ...session, problem: cause }));
    this.warn(`${origin}: ${cause}`);
    if (marked) this.put(origin, marked);
  }

  remove(origin: string): void {
    if (!this.#byOrigin.delete(origin)) return;
    this.#onRemove(origin);
    this.#sendSoon();
  }

  /** Logs each distinct message once. */
  warn(message: string): void {
    if (!this.#warned.has(message)) this.#events.log('warn', message);
    this.#warned.add(message);
  }

  logReports({ key, reading }: Session, calls: readonly Call[]): void {
    const last = calls.at(-1);
    if (!last) return;
    const logged = this.#lastLogged.get(key) ?? last.index - 1;
    for (const { index, promptTokens } of calls.slice(-MOST_REPORTS_LOGGED).filter((call) => call.index > logged)) {
      this.#events.log('info', `${key}: call ${index + 1} reported ${promptTokens} prompt tokens (${reading.model})`);
    }
    this.#lastLogged.set(key, last.index);
  }

  #newest(): Map<string, { origin: string; session: Session }> {
    const newest = new Map<string, { origin: string; session: Session }>();
    for (const [origin, sessions] of this.#byOrigin)
      for (const session of sessions) {
        if (session.updatedAt >= (newest.get(session.key)?.session.updatedAt ?? 0))
          newest.set(session.key, { origin, session });
      }
    return newest;
  }

  #sendSoon(): void {
    this.#sending ??= setImmediate(() => {
      const listed = this.#prune().filter((session) => kindOf(session) !== 'blank');
      const changed = listed.flatMap((session) => this.#changeOf(session) ?? []);
      this.#sending = undefined;
      this.#sent = new Map(listed.map((session) => [session.key, session]));
      this.#events.sessionsChanged(changed, [...this.#sent.keys()]);
    });
  }

  #changeOf(session: Session): SessionChange | undefined {
    const sent = this.#sent.get(session.key);
    if (sent === session) return undefined;
    const { events, ...reading } = session.reading;
    return events === sent?.reading.events ? { ...session, reading } : session;
  }

  /** Forgets all but the newest sessions, and returns those. The others come back when their logs change. */
  #prune(): Session[] {
    const all = [...this.#newest().values()].map(({ session }) => session);
    const kept = newestSessions(all, this.shownKey);
    const keys = new Set(kept.map(({ key }) => key));
    for (const [origin, sessions] of this.#byOrigin)
      if (!sessions.some(({ key }) => keys.has(key))) this.remove(origin);
    for (const key of this.#lastLogged.keys()) if (!keys.has(key)) this.#lastLogged.delete(key);
    return kept;
  }
}
