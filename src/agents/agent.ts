import type { AgentRules } from '../engine/budget';
import type { Recorder } from '../engine/recorder';
import type { SessionFacts } from '../engine/session';

/** Where Manometer runs. Readers take the home and the environment from here, never from the process. */
export interface Place {
  readonly home: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly platform: NodeJS.Platform;
  /** The workspace's folders. A session belongs here if its `cwd` is one of them, or inside one. */
  readonly folders: readonly string[];
  /** The extension's own storage, from which VS Code's is found. Absent in the CLI. */
  readonly editor?: { readonly workspaceStorage?: string; readonly globalStorage: string };
}

/** A folder under which an agent keeps logs. It need not exist yet. */
export interface LogRoot {
  readonly dir: string;
  /** Whether to look inside this folder, given as its names below `dir`. */
  enters(path: readonly string[]): boolean;
  isLog(path: readonly string[]): boolean;
  /** Every log here belongs to the workspace, whatever `cwd` it records. */
  readonly owned?: boolean;
}

export interface LogSource {
  readonly file: string;
  readonly place: Place;
  /** A reader may drop text that lies further than this from the end of the log. Absent where all text is wanted. */
  readonly textBytes?: number;
  /** A reader whose log rewrites the past may start over with a new recorder. */
  createRecorder(): Recorder;
}

export interface LogState {
  readonly facts: SessionFacts;
  readonly thread: Recorder;
  readonly rules: AgentRules;
  /** Sub-agents that this log holds beside its own session. */
  readonly subagents?: readonly LogState[];
  /** An undo led back to text that the reader had dropped. This state is void, and the log is read again with more. */
  readonly lacksText?: boolean;
}

/** What is left of a line that lies so far back that its text no longer matters. */
export interface Skimmed {
  /** Called in place of pushing the line's row. It records the same usage, events and facts. */
  apply?(): void;
  /** The line is the first to report the usage of its call. */
  readonly reports?: boolean;
}

export interface LogReader {
  /** Takes one parsed line, or the whole file where that is a single JSON document. Skips what it does not know. */
  push(row: unknown): void;
  /**
   * Offered each line first, unparsed and with a character for each byte, unless all text is wanted. Gives `'nothing'` for a
   * line that would change nothing, and undefined for one that must be parsed. A very long line lacks its middle.
   */
  skim?(line: string): Skimmed | 'nothing' | undefined;
  /** A line here could not be read. The reading counts as estimated until the next report. */
  markGap(): void;
  /** Called after each batch of rows. More may follow. */
  state(): LogState;
}

export interface Agent {
  readonly id: string;
  readonly name: string;
  /** The system prompt and tools of a typical session. Used until a report shows the real figure. */
  readonly typicalOverheadTokens: number;
  /** Whether this row can only be from one of this agent's logs. Tried on the first rows of a file. */
  recognizes(row: unknown): boolean;
  createReader(source: LogSource): LogReader;
  roots(place: Place): LogRoot[];
  /** The working folder that a log records, found at the least cost: it runs on thousands of files. */
  cwdOf?(file: string): string | undefined;
  /** Files beside a log that are part of its session. Such a log is read from the start when any of them changes. */
  companions?(file: string): string[];
  /** The log overwrites or omits usage that was once seen, so anchors are worth storing. */
  readonly losesUsage?: boolean;
}
