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

/** What a compaction wrote, and what it took out of the context: the summary, then messages, then files and results. */
export function listForgotten(before: readonly Entry[], after: readonly Entry[]): ForgottenItem[] {
  const earlier = new Set(before.map(({ text }) => text));
  const remaining = new Set(after.map(({ text }) => text));
  // An agent may attach a file again, in words of its own around it.
  const attached = after.filter(({ kind }) => kind === 'injected');
  const isGone = ({ text }: Entry): boolean => text.trim() !== '' && !remaining.has(text);
  const asItem = (kind: 'summary' | 'user', text: string): ForgottenItem => ({
    kind,
    label: oneLine(text, LABEL_LENGTH),
    text,
  });

  const summaries = after.filter(({ kind, text }) => kind === 'summary' && text !== '' && !earlier.has(text));
  const messages = new Set(before.filter((entry) => entry.kind === 'user' && isGone(entry)).map(({ text }) => text));
  const files = new Map<string, Set<string>>();
  const evicted: ForgottenItem[] = [];
  const stubbed = new Set(after.flatMap((entry) => (entry.kind === 'result' ? [entry.callId] : [])));
  for (const [resultIndex, callIndex] of pairCalls(before)) {
    const [result, call] = [before[resultIndex], before[callIndex]];
    if (result?.kind !== 'result' || call?.kind !== 'call' || !isGone(result)) continue;
    const { isRead, path, label } = targetOf(call);
    if (isRead && path !== undefined && !result.failed) {
      if (attached.some(({ text }) => text.includes(result.text.trim()))) continue;
      files.set(path, (files.get(path) ?? new Set<string>()).add(result.text));
    } else if (stubbed.has(result.callId)) {
      evicted.push({ kind: 'evicted', label: oneLine(`${call.tool} ${label}`, LABEL_LENGTH), text: result.text });
    }
  }
  return [
    ...summaries.map(({ text }) => asItem('summary', text)),
    ...[...messages].map((text) => asItem('user', text)),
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
