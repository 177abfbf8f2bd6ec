import { head } from '../format';
import type { Entry } from '../thread';

/** What one event took out of the request, as it was stored. */
export interface Archive {
  readonly eventId: string;
  readonly entries: readonly Entry[];
}

/** Written `scope-3` for all that event 3 took, and `scope-3.12` for its twelfth entry. */
export interface Reference {
  readonly scope: string;
  readonly eventId: string;
  readonly ordinal?: number;
}

export interface Page {
  /** The pages, joined with nothing between them, are the whole text. */
  readonly text: string;
  readonly pages: number;
  /** What the reference names, for the images that the text only mentions. */
  readonly entries: readonly Entry[];
}

/** Copilot moves a tool result of over 8 KiB to a file. */
const PAGE_CHARACTERS = 7500;

export function formatReference({ scope, eventId, ordinal }: Reference): string {
  return `${scope ? `${scope}-` : ''}${eventId}${ordinal === undefined ? '' : `.${ordinal}`}`;
}

/** Undefined for anything else. Both ids are safe in a file name. */
export function parseReference(text: string): Reference | undefined {
  const match = /^(?:(\w{1,64})-)?(\d{1,9})(?:\.(\d{1,9}))?$/.exec(text.trim());
  if (!match?.[2]) return undefined;
  return { scope: match[1] ?? '', eventId: match[2], ordinal: match[3] ? Number(match[3]) : undefined };
}

/** `page` counts from 1. Throws an error for the model to read where there is no such entry or page. */
export function recall({ entries: all }: Pick<Archive, 'entries'>, ordinal: number | undefined, page = 1): Page {
  const entry = ordinal === undefined ? undefined : all[ordinal - 1];
  if (ordinal !== undefined && !entry) throw new Error('Nothing is stored under this reference.');
  const pages: string[] = [];
  let rest = entry ? entry.text : transcript(all);
  do {
    const text = head(rest, PAGE_CHARACTERS);
    pages.push(text);
    rest = rest.slice(text.length);
  } while (rest);
  const text = pages[page - 1];
  if (text === undefined) throw new Error(`There is no page ${page}. The pages are 1 to ${pages.length}.`);
  return { text, pages: pages.length, entries: entry ? [entry] : all };
}

/** Entries as text, each whole under a heading. An image is named by its size. */
export function transcript(entries: readonly Entry[]): string {
  return entries
    .map((entry) => {
      const images = (entry.images ?? []).map(({ width, height }) => `\n[image, ${width}×${height}]`);
      return `## ${heading(entry)}\n${entry.text}${images.join('')}`;
    })
    .join('\n\n');
}

function heading(entry: Entry): string {
  if (entry.kind === 'call') return `call ${entry.tool}`;
  return entry.kind === 'result' && entry.failed ? 'result (failed)' : entry.kind;
}
