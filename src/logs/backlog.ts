import type { Skimmed } from '../agents/agent';
import { CALIBRATION_ANCHORS } from '../engine/estimate';

/** A line that was skimmed, or that could not be. */
export interface HeldLine {
  readonly start: number;
  readonly end: number;
  readonly skimmed: Skimmed | undefined;
}

/** A reading needs the text of no more calls than this. */
const WHOLE_CALLS = CALIBRATION_ANCHORS + 3;
const MOST_LINES = 4096;

/** Holds lines back until it is known whether the reading needs their text, so that one pass serves any log. */
export class Backlog {
  readonly #lines: HeldLine[] = [];
  readonly #release: (line: HeldLine, isTextNeeded: boolean) => void;
  #reports = 0;

  constructor(release: (line: HeldLine, isTextNeeded: boolean) => void) {
    this.#release = release;
  }

  add(line: HeldLine): void {
    this.#lines.push(line);
    if (line.skimmed?.reports) this.#reports++;
    while (this.#reports > WHOLE_CALLS) this.#releaseOldest(false);
    if (this.#lines.length > MOST_LINES) this.#releaseOldest(true);
  }

  flush(): void {
    while (this.#lines.length > 0) this.#releaseOldest(true);
  }

  #releaseOldest(isTextNeeded: boolean): void {
    const line = this.#lines.shift();
    if (line?.skimmed?.reports) this.#reports--;
    if (line) this.#release(line, isTextNeeded);
  }
}
