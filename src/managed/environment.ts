import type { Settings } from '../engine/settings';

/** What managed sessions need of the program that they run in. */
export interface Environment {
  readonly workspaceStorage: string;
  readonly globalStorage: string;
  /** Where VS Code may keep the chats of this window. */
  readonly chatFolders: readonly string[];
  settings(): Settings;
  /** Never gets message text. */
  log(level: 'info' | 'warn', message: string): void;
  /** Tells the user of something that needs their attention. */
  warn(message: string): void;
  /** A session's view has changed. */
  changed(): void;
}
