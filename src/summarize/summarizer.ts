import type { Launch } from './agent-process';

/** The process that has a session open. */
export interface Holder {
  readonly pid?: number;
  /** Several processes have it open, and only the one that compacts sees the summary. */
  readonly isShared?: boolean;
  /** The session is a chat of VS Code, which keeps its own record of it. */
  readonly isEditorChat?: boolean;
  /** The sign may be left from a crash. The agent itself refuses a second writer, so a try is safe. */
  readonly unconfirmed?: boolean;
}

export interface LoggedSession {
  readonly id: string;
  readonly file: string;
}

export interface SummaryJob {
  readonly id: string;
  readonly focus: string;
  /** Compact a new copy of the session, and leave the original alone. */
  readonly fork: boolean;
  readonly launch: Launch;
}

export interface SummaryRun {
  /** The session that was worked on: the copy, after a fork. */
  readonly id: string;
  /** What the agent said, which explains a run that compacted nothing. */
  readonly said?: string;
}

/** A way to run an agent's own compaction without its interface. */
export interface Headless {
  readonly canFork: boolean;
  holderOf(session: LoggedSession): Promise<Holder | undefined>;
  /** Resolves when the agent has exited, which proves nothing: only its log does. */
  compact(job: SummaryJob): Promise<SummaryRun>;
}

export interface Summarizer {
  /** What the user sends in the agent's own interface. */
  readonly command: string;
  /** Where this is false, text after the command would reach the model as an ordinary prompt, or be dropped. */
  readonly commandTakesFocus: boolean;
  /** A paste that is longer than this is taken for a prompt, even if it begins with the command. */
  readonly longestPaste?: number;
  /** Its summary takes a second model call. */
  readonly callsTwice?: boolean;
  /** Matches the agent's command line in a list of processes. */
  readonly process: RegExp;
  readonly headless?: Headless;
}

export class SessionOpenError extends Error {
  constructor() {
    super('The session is open in its agent.');
  }
}

/** Takes the process of each sign that a session is open, or undefined where the sign names none. */
export function holderAmong(pids: readonly (number | undefined)[]): Holder | undefined {
  return pids.length > 0 ? { pid: pids[0], isShared: pids.length > 1 } : undefined;
}

export function withFocus(command: string, focus: string): string {
  return `${command} ${focus}`.trimEnd();
}
