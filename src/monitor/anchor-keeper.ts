import { type Anchor, pruneAnchors, retainAnchors } from '../engine/anchors';
import type { Context } from '../engine/thread';
import { causeOf } from '../errors';
import { loadAnchors, saveAnchors } from '../store/anchors';
import { sessionDir } from '../store/session-dir';
import { tieToLogs } from '../store/sweep';

/** Stores the anchors of a session whose log loses usage, and gives them back to its thread. */
export class AnchorKeeper {
  readonly #dir: string;
  readonly #warn: (message: string) => void;
  #anchors: readonly Anchor[] | undefined;
  #tiedTo: string | undefined;
  #writes: Promise<void>;

  constructor(storage: string, key: string, onLoad: () => void, warn: (message: string) => void) {
    this.#dir = sessionDir(storage, key);
    this.#warn = warn;
    this.#writes = loadAnchors(this.#dir, (name) => warn(`Set a damaged file aside as ${name}`)).then(
      (anchors) => {
        this.#anchors = anchors;
        onLoad();
      },
      (error: unknown) => warn(`Cannot read the stored anchors: ${causeOf(error)}`),
    );
  }

  /** The thread's own anchors, and the stored ones that still match it. */
  merge({ anchors, digests }: Context, logFile: string | undefined): readonly Anchor[] {
    if (!this.#anchors) return anchors;
    const byCount = new Map(
      [...pruneAnchors(this.#anchors, digests), ...anchors].map((anchor) => [anchor.count, anchor]),
    );
    const merged = retainAnchors([...byCount.values()].sort((a, b) => a.count - b.count));
    if (JSON.stringify(merged) !== JSON.stringify(this.#anchors)) this.#write(() => saveAnchors(this.#dir, merged));
    if (logFile && logFile !== this.#tiedTo && merged.length > 0) {
      this.#tiedTo = logFile;
      this.#write(() => tieToLogs(this.#dir, [logFile]));
    }
    this.#anchors = merged;
    return merged;
  }

  #write(write: () => Promise<void>): void {
    this.#writes = this.#writes
      .then(write)
      .catch((error: unknown) => this.#warn(`Cannot store anchors: ${causeOf(error)}`));
  }
}
