import type { Place } from '../agents/agent';
import { type Log, LogFile, READING_TEXT_BYTES } from '../logs/log-file';

/** Covers the largest context, with the copies of it that a log holds. */
const DETAIL_TEXT_BYTES = 48 * 2 ** 20;
const MOST_OPEN = 24;
/** Logs are listed newest first, and one of the first few is about to be shown. */
const FIRST_KEPT = 3;

export type Purpose = 'once' | 'follow' | 'detail';

/** Keeps the readers of the logs in use, so that an append costs only its own bytes. */
export class OpenLogs {
  readonly #place: Place;
  readonly #onSkip: (file: string, cause: string) => void;
  /** Least recently used first. */
  readonly #open = new Map<string, { readonly log: LogFile; readonly detailed: boolean }>();

  constructor(place: Place, onSkip: (file: string, cause: string) => void) {
    this.#place = place;
    this.#onSkip = onSkip;
  }

  /** `once` keeps no new reader, but for the first few. `detail` reads all the text that is in the context, and not only the tail. */
  read(file: string, purpose: Purpose): Log {
    const known = this.#open.get(file);
    const detailed = purpose === 'detail';
    const open =
      known && (known.detailed || !detailed)
        ? known
        : { log: new LogFile(file, { place: this.#place, onSkip: (cause) => this.#onSkip(file, cause) }), detailed };
    this.#open.delete(file);
    if (known || purpose !== 'once' || this.#open.size < FIRST_KEPT) this.#open.set(file, open);
    const [oldest] = this.#open.keys();
    if (oldest !== undefined && this.#open.size > MOST_OPEN) this.#open.delete(oldest);
    return open.log.read(open.detailed ? DETAIL_TEXT_BYTES : READING_TEXT_BYTES);
  }

  close(file: string): void {
    this.#open.delete(file);
  }
}
