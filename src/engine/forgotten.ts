import { filesRead } from './files-read';
import { oneLine } from './format';
import { pairCalls } from './layers/rounds';
import { targetOf } from './layers/target';
import type { Observer } from './recorder';
import type { Entry } from './thread';

export interface ForgottenItem {
  readonly kind: 'summary' | 'user' | 'file' | 'evicted';
  /** One line: the start of a message, a path, or a tool and its target. */
  readonly label: string;
  readonly text: string;
}

const LABEL_LENGTH = 120;
/** Anything shorter may be part of a text by chance. */
const SHORTEST_QUOTE = 16;

/** What a compaction wrote, and what it took out of the context: the summary, then messages, then files and results. */
export function listForgotten(before: readonly Entry[], after: readonly Entry[]): ForgottenItem[] {
  const earlier = new Set(before.map(({ text }) => text));
  const remaining = new Set(after.map(({ text }) => text));
  // A summary may quote a message whole, and an agent may attach a file again.
  const quoting = after.filter(({ kind, text }) => (kind === 'summary' || kind === 'injected') && !earlier.has(text));
  const isGone = ({ text }: Entry): boolean => {
    const words = text.trim();
    const isQuoted = (): boolean => words.length >= SHORTEST_QUOTE && quoting.some((by) => by.text.includes(words));
    return words !== '' && !remaining.has(text) && !isQuoted();
  };
  const messages = [
    ...quoting.filter(({ kind, text }) => kind === 'summary' && text !== ''),
    ...before.filter((entry) => entry.kind === 'user' && isGone(entry)),
  ];
  return [
    ...[...new Map(messages.map(({ kind, text }) => [text, kind]))].map(
      ([text, kind]): ForgottenItem => ({
        kind: kind === 'user' ? kind : 'summary',
        label: oneLine(text, LABEL_LENGTH),
        text,
      }),
    ),
    ...lostResults(before, after, isGone),
  ];
}

/** Each file once, with all that was read of it. Other results count only where a stub has taken their place. */
function lostResults(
  before: readonly Entry[],
  after: readonly Entry[],
  isGone: (entry: Entry) => boolean,
): ForgottenItem[] {
  const files = new Map<string, Set<string>>();
  const evicted: ForgottenItem[] = [];
  const stubbed = new Set(after.flatMap((entry) => (entry.kind === 'result' ? [entry.callId] : [])));
  for (const [resultIndex, callIndex] of pairCalls(before)) {
    const [result, call] = [before[resultIndex], before[callIndex]];
    if (result?.kind !== 'result' || call?.kind !== 'call' || !isGone(result)) continue;
    const paths = result.failed ? [] : filesRead(call);
    for (const path of paths) files.set(path, (files.get(path) ?? new Set<string>()).add(result.text));
    if (paths.length === 0 && stubbed.has(result.callId)) {
      const label = oneLine(`${call.tool} ${targetOf(call).label}`, LABEL_LENGTH);
      evicted.push({ kind: 'evicted', label, text: result.text });
    }
  }
  return [
    ...[...files].map(([label, reads]): ForgottenItem => ({ kind: 'file', label, text: [...reads].join('\n\n') })),
    ...evicted,
  ];
}

/**
 * Finds what one event forgot while `read` replays a log. A summary and what is attached again may follow the
 * compaction's own record, so the context is taken as the next call sent it.
 */
export function findForgotten(eventId: string, read: (observer: Observer) => void): ForgottenItem[] {
  let found: { readonly before: readonly Entry[]; after: readonly Entry[]; isSent?: boolean } | undefined;
  read({
    onCompaction(event, before, after) {
      if (event.id === eventId) found = { before: [...before], after };
    },
    onCallStart() {
      if (found && !found.isSent) found = { ...found, after: [...found.after], isSent: true };
    },
  });
  return found ? listForgotten(found.before, found.after) : [];
}

/** A file's content would be stale in a pin, and large. Its name is what the agent needs. */
export function pinText({ kind, label, text }: ForgottenItem): string {
  return kind === 'file' ? `The file ${label} matters to this work. Read it again when you need it.` : text;
}
