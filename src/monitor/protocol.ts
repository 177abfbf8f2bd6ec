import type { Place } from '../agents/agent';
import type { Session } from '../engine/session';
import type { Settings } from '../engine/settings';

export interface MonitorConfig {
  readonly place: Place;
  readonly settings: Settings;
  readonly workspaceStorage: string;
  readonly globalStorage: string;
}

/** What the worker tells the editor. */
export interface MonitorEvents {
  /** `keys` lists every session there is; `changed` holds those that differ from the last time. */
  sessionsChanged(changed: readonly Session[], keys: readonly string[]): void;
  log(level: 'info' | 'warn', message: string): void;
}
