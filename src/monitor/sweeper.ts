import { causeOf } from '../errors';
import { sessionsDir } from '../store/session-dir';
import { GRACE_MS, sweep } from '../store/sweep';

/** Deletes what is stored for sessions that are gone. */
export class Sweeper {
  readonly #storages: ReadonlySet<string>;
  readonly #warn: (message: string) => void;
  #timer: NodeJS.Timeout | undefined;

  constructor(storages: readonly string[], warn: (message: string) => void) {
    this.#storages = new Set(storages);
    this.#warn = warn;
  }

  sweep(): void {
    for (const storage of this.#storages) {
      sweep(sessionsDir(storage)).catch((error: unknown) =>
        this.#warn(`Cannot clean up stored data: ${causeOf(error)}`),
      );
    }
  }

  /** Waits, because a log that went may only be on its way back. */
  sweepLater(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.sweep(), GRACE_MS);
  }
}
