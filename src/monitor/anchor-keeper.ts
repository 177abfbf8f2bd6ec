import { type Anchor, pruneAnchors, retainAnchors } from '../engine/anchors';
import type { Recorder } from '../engine/recorder';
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

  /** A copy of the thread that also has the stored anchors which still match it. */
  restore(thread: Recorder): Recorder {
    const { anchors, digests, overheadTokens } = thread;
    // The overhead of such a log is itself worked out from usage, so a different figure is no change in the prompt.
    const stored = pruneAnchors(this.#anchors ?? [], digests).map((anchor) => ({ ...anchor, overheadTokens }));
    const byCount = new Map([...stored, ...anchors].map((anchor) => [anchor.count, anchor]));
    const copy = thread.fork();
    copy.anchors = retainAnchors([...byCount.values()].sort((a, b) => a.count - b.count));
    return copy;
  }

  /** Takes the anchors of a restored thread. Does nothing until the stored ones are loaded. */
  store(anchors: readonly Anchor[], logFile: string | undefined): void {
    if (!this.#anchors) return;
    if (JSON.stringify(anchors) !== JSON.stringify(this.#anchors)) this.#write(() => saveAnchors(this.#dir, anchors));
    if (logFile && logFile !== this.#tiedTo && anchors.length > 0) {
      this.#tiedTo = logFile;
      this.#write(() => tieToLogs(this.#dir, [logFile]));
    }
    this.#anchors = anchors;
  }

  #write(write: () => Promise<void>): void {
    this.#writes = this.#writes
      .then(write)
      .catch((error: unknown) => this.#warn(`Cannot store anchors: ${causeOf(error)}`));
  }
}
