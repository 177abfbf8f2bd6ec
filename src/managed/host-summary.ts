import { type Entry, isFromModel } from '../engine/thread';
import type { Block } from './blocks';

/** How Copilot asks for a summary: of `/compact` or a full context, which it uses, or ahead of need, which it may not. */
const BLOCKING_PROMPT = 'Summarize the conversation history so far';
const BACKGROUND_PROMPT = 'The conversation has grown too large';
/** Stands for the host's summary from when the model wrote it until the host first sends it back. */
const PENDING_ID = 'pending';

export function hostSummaryKind(blocks: readonly Block[]): 'blocking' | 'background' | undefined {
  const { entry: prompt, frame } = blocks.at(-1) ?? {};
  // The user may write the same words, but theirs come in a frame.
  if (prompt?.kind !== 'user' || frame) return undefined;
  if (prompt.text.startsWith(BLOCKING_PROMPT)) return 'blocking';
  return prompt.text.startsWith(BACKGROUND_PROMPT) ? 'background' : undefined;
}

/** A request for a summary names no chat, but holds the same answers. Unlike results, those are not rendered anew. */
export function retells(request: readonly Entry[], thread: readonly Entry[]): boolean {
  const answers = (entries: readonly Entry[]): string[] =>
    entries
      .filter((entry) => isFromModel(entry) && entry.kind !== 'thinking')
      .map((entry) => (entry.kind === 'call' ? entry.callId : entry.text.trim()));
  const opening = (entries: readonly Entry[]): string | undefined => entries.find(({ kind }) => kind === 'user')?.text;
  const [retold, known] = [answers(request), answers(thread)];
  return retold.length > 0 && opening(request) === opening(thread) && retold.every((answer, i) => answer === known[i]);
}

/** The thread as the host will send it, once `summary` has replaced its history. */
export function afterHostSummary(thread: readonly Entry[], summary: string): Entry[] {
  const history = thread.findIndex(({ kind }) => kind !== 'system' && kind !== 'injected');
  return [...thread.slice(0, history), { kind: 'summary', id: PENDING_ID, text: summary }];
}

export function isPending({ id }: Entry): boolean {
  return id === PENDING_ID;
}
