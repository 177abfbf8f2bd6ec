import { statSync } from 'node:fs';
import path from 'node:path';
import type { LogRoot } from '../agents/agent';
import { vscodeChat } from '../agents/vscode-chat';
import type { FoundLog } from '../logs/discover';
import { readLines } from '../logs/lines';
import { RootWatcher } from './root-watcher';

/** Copilot's own folders for one window. An empty window has no transcripts. */
export interface CopilotFolders {
  readonly transcripts: string | undefined;
  readonly logs: string;
}

/** How Copilot logs the end of a chat's model call. Completions and edit suggestions have other names. */
const CHAT_CALL = /ccreq:.*\[(panel\/|summarize|copilotLanguageModelWrapper)/;

/**
 * Notices that Copilot is at work. It writes a chat's transcript before each model call and a log line after it.
 * Neither holds usage, and both are on the workspace's side of a remote connection.
 */
export class ChatActivity {
  /** The transcripts of turns that were seen to start and not to end, by session id. */
  readonly transcripts = new Map<string, string>();

  readonly #logOffsets = new Map<string, number>();
  #noticed = false;
  #wake = (): void => {};

  watch({ transcripts, logs }: CopilotFolders, onProblem: (message: string) => void): void {
    const start = (dir: string, extension: string, onChange: (file: string) => void): FoundLog[] => {
      const root: LogRoot = { dir, enters: () => false, isLog: ([name = '']) => name.endsWith(extension) };
      const onLog = ({ file, modifiedAt }: FoundLog): void => {
        if (modifiedAt > 0) onChange(file);
      };
      const onRestart = (found: FoundLog[]): void => found.forEach(onLog);
      return new RootWatcher(vscodeChat, root, { onLog, onRestart, onOther: () => {}, onProblem }).start();
    };
    if (transcripts) start(transcripts, '.jsonl', (file) => this.#transcriptChanged(file));
    for (const { file } of start(logs, '.log', (log) => this.#logChanged(log)))
      this.#logOffsets.set(file, sizeOf(file));
  }

  /** Resolves to true once there was activity since the last call, or to false after `timeoutMs`. */
  async next(timeoutMs: number | undefined): Promise<boolean> {
    if (!this.#noticed) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        if (timeoutMs !== undefined) timer = setTimeout(resolve, timeoutMs);
      });
      clearTimeout(timer);
    }
    const noticed = this.#noticed;
    this.#noticed = false;
    return noticed;
  }

  #transcriptChanged(file: string): void {
    this.transcripts.set(path.parse(file).name, file);
    this.#notice();
  }

  #logChanged(file: string): void {
    const size = sizeOf(file);
    const offset = this.#logOffsets.get(file) ?? 0;
    try {
      // A log that shrank was rotated.
      for (const { bytes, end, terminated } of readLines(file, offset <= size ? offset : 0, size)) {
        if (terminated) this.#logOffsets.set(file, end);
        if (bytes && CHAT_CALL.test(bytes.toString())) this.#notice();
      }
    } catch {
      // Rotated away just now. Its successor is read from the start.
      this.#logOffsets.delete(file);
    }
  }

  #notice(): void {
    this.#noticed = true;
    this.#wake();
  }
}

function sizeOf(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.size ?? 0;
}
