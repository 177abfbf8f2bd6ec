import type { Place } from '../agents/agent';
import type { Fields } from '../agents/narrow';
import type { EvictionItem } from '../engine/layers/evict';
import type { Entry } from '../engine/thread';
import type { Log } from '../logs/log-file';

/** A log as it stood when it was read. The agent may have written more since. */
export interface Original {
  readonly file: string;
  readonly bytes: number;
  readonly log: Log;
  readonly place: Place;
}

/** A piece of evicted content: text, or the bytes of an image or a document. */
export type Part = string | { readonly mediaType: string; readonly base64: string };

/** What `readTrimMark` reads. `after` is final once the last entry has been offered to `evict`. */
export interface TrimMark {
  readonly version: 1;
  readonly title: string;
  readonly from: string | undefined;
  readonly at: number;
  readonly before: number;
  readonly after: number;
  readonly overheadTokens: number;
}

/** The copy while it is written. */
export interface Copy {
  readonly id: string;
  mark(): TrimMark;
  /** For an entry that goes, stores it and returns its stub. `output` gives a result as logged, which may be more than was sent. */
  evict(entry: Entry | undefined, output: () => readonly Part[]): string | undefined;
}

/** How one agent's sessions are copied. */
export interface Trimmer {
  /** The usual name of the agent's executable. */
  readonly command: string;
  /** The agent sends thinking back signed, so the copy has none. */
  readonly dropsThinking: boolean;
  /** The thread as layer 1 should see it. An entry under an id that the thread lacks only explains another, and has no size. */
  entries?(original: Original): readonly Entry[];
  /** What layer 1 would evict, but this agent needs as it is. */
  keeps(item: EvictionItem): boolean;
  /** The folder in which the agent finds the copy and reads evicted text. Throws if it can have no copy. */
  home(original: Original): string;
  /** The homes that there are on this machine. */
  homes(place: Place): string[];
  /** The copy's path below its home. */
  path(id: string, at: Date): string;
  /** The folders in which a log from `home` can end up, with all their subfolders. */
  logFolders(home: string): string[];
  /** Yields the lines of the copy. The last holds the mark, under its first key. */
  lines(original: Original, copy: Copy): Iterable<string>;
}

export function without(row: Fields, ...keys: readonly string[]): Fields {
  return Object.fromEntries(Object.entries(row).filter(([key]) => !keys.includes(key)));
}
