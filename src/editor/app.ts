import type * as vscode from 'vscode';
import type { Session } from '../engine/session';
import type { Configuration } from './configuration';
import type { Monitor } from './monitor';
import type { Sessions } from './sessions';

/** One way to relieve a session, as the Compact command offers it. */
export interface Remedy {
  /** Lets a caller of the command choose without the picker: `trim`, `evict`, `summarize`. */
  readonly id: string;
  /** The action and its expected result: "Trim: 168k → 74k, instant, no model call". */
  readonly label: string;
  readonly detail?: string;
  /** Whether to ask the user what the summary should focus on. */
  readonly takesFocus: boolean;
  /** `focus` already holds the session's pins. Shows its own progress and result; what it throws is shown as an error. */
  run(focus: string): Promise<void>;
}

/** What every feature of the editor shares. */
export interface App {
  readonly context: vscode.ExtensionContext;
  /** Never gets message text. */
  readonly log: vscode.LogOutputChannel;
  readonly configuration: Configuration;
  readonly sessions: Sessions;
  readonly monitor: Monitor;
  /** Shared by all windows on this workspace. The global storage in an empty window. */
  readonly workspaceStorage: string;
  readonly globalStorage: string;
  /** A feature adds a function that gives its remedies for a session, or none. */
  readonly remedies: ((session: Session) => Promise<readonly Remedy[]>)[];
}
