import type { Entry } from '../engine/thread';

/** A tool result, a background task's report or a call's arguments, which a trim would replace with a stub. */
export interface PreviewItem {
  /** The id of its entry. */
  readonly id: string;
  readonly kind: Entry['kind'];
  readonly tool: string;
  readonly target: string;
  readonly tokens: number;
  readonly freedTokens: number;
  /** The size of the request before this item. */
  readonly offsetTokens: number;
  /** The file was read again later. */
  readonly superseded: boolean;
}

/** What a trim would do. Plain data, without the text of any entry. */
export interface Preview {
  /** The id that the copy will have. Each stub holds a part of it, so it bears on the figures. */
  readonly copyId: string;
  readonly before: number;
  /** Largest first. */
  readonly items: readonly PreviewItem[];
  /** Goes with any trim. Absent where there is none, or where it stays. */
  readonly thinking?: { readonly blocks: number; readonly tokens: number; readonly offsetTokens: number };
}

export interface Figures {
  readonly before: number;
  readonly after: number;
  /** The part of the copy's next request from the first change on, which the provider must cache anew. */
  readonly rewrittenTokens: number;
}

/** A smaller gain is not worth another session in the agent's list. */
const LEAST_GAIN_TOKENS = 1000;

const PART_NAMES: Partial<Record<Entry['kind'], string>> = { call: ' arguments:', injected: ' report:' };

export const NOTHING_TO_GAIN =
  'Nothing to gain. What is left is the system prompt, messages, protected tools and the newest 10,000 tokens.';

/** The result of a trim that takes only the items in `going`. */
export function figuresOf({ before, items, thinking }: Preview, going: readonly PreviewItem[] = items): Figures {
  const after = going.reduce((left, item) => left - item.freedTokens, before - (thinking?.tokens ?? 0));
  const unchanged = going.reduce((least, item) => Math.min(least, item.offsetTokens), thinking?.offsetTokens ?? after);
  return { before, after, rewrittenTokens: Math.max(0, after - unchanged) };
}

export function gains({ before, after }: Figures): boolean {
  return before - after >= LEAST_GAIN_TOKENS;
}

/** Paths are given from the session's folder. */
export function itemLabel({ kind, tool, target }: PreviewItem, cwd: string | undefined): string {
  const short = cwd ? target.replaceAll(`${cwd}/`, '').replaceAll(`${cwd}\\`, '') : target;
  return `${tool}${PART_NAMES[kind] ?? ''} ${short}`.trim();
}
