import { closeSync, openSync, readFileSync, type Stats, statSync } from 'node:fs';
import { AGENTS } from '../agents';
import type { Agent, LogReader, LogState, Place } from '../agents/agent';
import { parseJson } from '../agents/narrow';
import { oldestAnchorUsed } from '../engine/estimate';
import { type Observer, Recorder } from '../engine/recorder';
import { feed } from './feed';
import { decode, readRange } from './lines';
import { findInHead } from './rows';

export interface LogOptions {
  readonly place: Place;
  readonly observer?: Observer;
  /** Hears why a line was skipped. */
  readonly onSkip?: (cause: string) => void;
}

export interface Log extends LogState {
  readonly agent: Agent;
  readonly modifiedAt: number;
}

interface Progress {
  readonly agent: Agent;
  readonly reader: LogReader;
  readonly isDocument: boolean;
  readonly inode: number;
  offset: number;
  /** The bytes at both ends of what was read. A file that no longer has them was replaced. */
  edges: string;
  /** The index of the newest call that reported, and of the newest one whose text was skimmed. */
  readonly calls: { reported?: number; skimmed?: number };
}

/** A reading needs only the text of the last few calls, and gets that wherever it lies. */
export const READING_TEXT_BYTES = 0;

const MOST_DOCUMENT_BYTES = 256 * 2 ** 20;
const REWIND_TEXT_BYTES = 16 * 2 ** 20;
const EDGE_BYTES = 256;

/** Follows one log. Each `read` takes only the bytes that are new, unless the file was replaced. */
export class LogFile {
  readonly file: string;
  readonly #options: LogOptions;
  #progress: Progress | undefined;

  constructor(file: string, options: LogOptions) {
    this.file = file;
    this.#options = options;
  }

  /**
   * Skims what lies more than `textBytes` before the end: the reading and the events are the same, but older entries
   * are missing. Throws an error whose message gives the cause, and can be called again afterwards.
   */
  read(textBytes?: number): Log {
    const stats = statSync(this.file);
    if (!stats.isFile()) throw new Error('not a file');
    const resumed = this.#canResume(stats) ? this.#progress : undefined;
    this.#progress = undefined;
    const progress = resumed ?? this.#start(stats, textBytes);
    if (!progress.isDocument) this.#readLines(progress, stats.size, textBytes);
    const state = progress.reader.state();
    // A rewind can lead back to calls whose text was skimmed.
    const restsOn = oldestAnchorUsed(state.thread)?.callIndex ?? state.thread.events.at(-1)?.callIndex ?? 0;
    if (state.lacksText || restsOn <= (progress.calls.skimmed ?? -1)) {
      return this.read(textBytes === undefined ? undefined : Math.max(8 * textBytes, REWIND_TEXT_BYTES));
    }
    progress.edges = this.#edges(progress.offset);
    this.#progress = progress;
    return { ...state, agent: progress.agent, modifiedAt: stats.mtimeMs };
  }

  #canResume({ ino, size }: Stats): boolean {
    const progress = this.#progress;
    if (!progress || progress.isDocument || progress.agent.companions) return false;
    return progress.inode === ino && progress.offset <= size && progress.edges === this.#edges(progress.offset);
  }

  #start({ ino, size }: Stats, textBytes: number | undefined): Progress {
    if (size === 0) throw new Error('the file is empty');
    const recognize = (row: unknown): Agent | undefined => AGENTS.find((agent) => agent.recognizes(row));
    const lineAgent = findInHead(this.file, recognize);
    const document = lineAgent ? undefined : this.#parseDocument(size);
    const agent = lineAgent ?? recognize(document);
    if (!agent) throw new Error('not the log of a known agent');

    const { place, observer } = this.#options;
    const calls: Progress['calls'] = {};
    const onReport: Observer['onReport'] = (call, model) => {
      calls.reported = call.index;
      observer?.onReport?.(call, model);
    };
    const createRecorder = (): Recorder => new Recorder(agent.typicalOverheadTokens, { ...observer, onReport });
    const reader = agent.createReader({ file: this.file, place, textBytes, createRecorder });
    if (!lineAgent) reader.push(document);
    return { agent, reader, isDocument: !lineAgent, inode: ino, offset: 0, edges: '', calls };
  }

  #parseDocument(size: number): unknown {
    if (size > MOST_DOCUMENT_BYTES)
      throw new Error('not a log of lines, and over the 256 MiB limit for one JSON document');
    return parseJson(decode(readFileSync(this.file)));
  }

  #readLines(progress: Progress, size: number, textBytes: number | undefined): void {
    const { reader, calls } = progress;
    progress.offset = feed(reader, this.file, {
      from: progress.offset,
      to: size,
      skimUntil: textBytes === undefined ? undefined : size - textBytes,
      maySkim: () => calls.reported !== undefined,
      onSkim: () => {
        calls.skimmed = calls.reported;
      },
      onSkip: this.#options.onSkip,
    });
  }

  #edges(offset: number): string {
    const fd = openSync(this.file, 'r');
    try {
      const length = Math.min(offset, EDGE_BYTES);
      return [0, offset - length].map((from) => readRange(fd, from, from + length)?.toString('latin1')).join('');
    } finally {
      closeSync(fd);
    }
  }
}
