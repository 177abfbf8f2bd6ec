import type { Place } from '../agents/agent';
import type { Reading } from '../engine/reading';
import type { Session } from '../engine/session';
import type { Settings } from '../engine/settings';

export interface MonitorConfig {
  readonly place: Place;
  readonly settings: Settings;
  readonly workspaceStorage: string;
  readonly globalStorage: string;
}

/** A long session has thousands of events, so they are left out while they are the ones sent before. */
export interface SessionChange extends Omit<Session, 'reading'> {
  readonly reading: Omit<Reading, 'events'> & Partial<Pick<Reading, 'events'>>;
}

/** What the worker tells the editor. */
export interface MonitorEvents {
  /** `keys` lists every session there is; `changed` holds those that differ from the last time. */
  sessionsChanged(changed: readonly SessionChange[], keys: readonly string[]): void;
  log(level: 'info' | 'warn', message: string): void;
}
