import type { Entry } from './thread';

export interface ForgottenItem {
  readonly kind: 'summary' | 'user' | 'file' | 'evicted';
  /** One line: the start of a message, a path, or a tool and its target. */
  readonly label: string;
  readonly text: string;
}

/** What a compaction wrote, and what it took out of the context. */
export function listForgotten(before: readonly Entry[], after: readonly Entry[]): ForgottenItem[] {
  const kept = new Set(after.map((entry) => entry.text));
  return before
    .filter((entry) => entry.kind === 'user' && !kept.has(entry.text))
    .map(({ text }) => ({ kind: 'user', label: text, text }));
}
