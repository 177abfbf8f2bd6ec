import path from 'node:path';
import type { Recorder } from '../../engine/recorder';
import type { SessionFacts } from '../../engine/session';
import { type Entry, isFromModel } from '../../engine/thread';
import type { LogReader, LogSource, LogState } from '../agent';
import { type Fields, fields, list, text, titleFrom } from '../narrow';
import { type Message, messageIdOf, readEntries, readMessage } from './message';
import { projectRootOf } from './roots';
import { geminiRules } from './rules';
import { shortenResults } from './shorten';
import { UsageReader } from './usage';

/** Replays a session log. An older session is one document, which reads like a header that holds its messages. */
export class GeminiReader implements LogReader {
  readonly #source: LogSource;
  readonly #thread: Recorder;
  readonly #facts: SessionFacts;
  readonly #usage = new UsageReader();
  /** The ids of the history's messages, in order. */
  readonly #messageIds = new Set<string>();
  /** An answer is written again as its tools run, and their results once more in the next message. */
  #answer: { readonly id: string; readonly added: Set<string> } | undefined;
  /** A summary and the copies of what it keeps. They take effect when the old messages are removed. */
  #staged: Entry[] | undefined;
  #at: number | undefined;

  constructor(source: LogSource) {
    this.#source = source;
    this.#thread = source.createRecorder();
    this.#facts = { cwd: projectRootOf(source.file) };
  }

  push(value: unknown): void {
    const row = fields(value);
    if (typeof row.$rewindTo === 'string') this.#rewind(row.$rewindTo);
    else if (row.$patch) this.#patch(fields(row.$patch));
    else if (typeof row.id === 'string') this.#take(readMessage(row));
    else this.#set(fields(row.$set ?? row));
  }

  markGap(): void {
    this.#thread.hasGap = true;
  }

  state(): LogState {
    const thread = this.#thread;
    return { facts: { ...this.#facts }, thread, rules: geminiRules(thread.model, this.#facts.cwd, this.#source.place) };
  }

  #set({ sessionId, summary, kind, messages }: Fields): void {
    const facts = this.#facts;
    facts.id ??= text(sessionId);
    facts.title = titleFrom(text(summary)) ?? facts.title;
    // A sub-agent's log is in a folder that has its parent's id as its name.
    if (kind === 'subagent') facts.parentId = path.basename(path.dirname(this.#source.file));
    if (!Array.isArray(messages)) return;

    const history = messages.map((message) => readMessage(fields(message)));
    const known = history.filter(({ id }) => this.#messageIds.has(id)).flatMap(({ entries }) => entries);
    shortenResults(this.#thread, known, this.#at);
    for (const message of history) if (!this.#messageIds.has(message.id)) this.#take(message);
    const kept = new Set(history.map(({ id }) => id));
    this.#remove([...this.#messageIds].filter((id) => !kept.has(id)));
  }

  #patch(patch: Fields): void {
    const rewritten = [patch, ...list(patch.updates)].flatMap((update) => readEntries('', fields(update)));
    shortenResults(this.#thread, rewritten, this.#at);
    this.#remove(list(patch.removeIds).flatMap((id) => text(id) ?? []));
  }

  #rewind(messageId: string): void {
    if (!this.#messageIds.has(messageId)) return;
    const ids = [...this.#messageIds];
    this.#remove(ids.slice(ids.indexOf(messageId)), true);
  }

  #remove(ids: readonly string[], isRewind = false): void {
    if (ids.length === 0) return;
    for (const id of ids) this.#messageIds.delete(id);
    const thread = this.#thread;
    const stays = (entry: Entry): boolean => this.#messageIds.has(messageIdOf(entry));
    const staged = this.#staged?.filter(stays) ?? [];
    // A resume drops notes that never were in the prompt. That is no reason to give up the anchors.
    const losesAnswers = thread.entries.some((entry) => isFromModel(entry) && !stays(entry));
    if (!isRewind && !losesAnswers) return;
    const remaining = [...thread.entries.filter(stays), ...staged];
    if (staged.length > 0 && !isRewind) thread.compact({ at: this.#at }, remaining);
    else thread.restore(remaining);
    this.#staged = undefined;
    this.#answer = undefined;
  }

  #take(message: Message): void {
    const { id, entries, tokens, at } = message;
    const thread = this.#thread;
    const isNew = !this.#messageIds.has(id);
    if (!isNew && id !== this.#answer?.id) return;
    this.#messageIds.add(id);
    this.#at = at ?? this.#at;

    if (isNew && message.isAnswer) this.#startAnswer(message);
    else if (entries[0]?.kind === 'summary') this.#staged ??= [];
    if (this.#staged) {
      this.#staged = this.#staged.concat(entries);
      return;
    }
    for (const entry of entries) this.#add(entry, at);
    if (tokens && id === this.#answer?.id) thread.report(this.#usage.usageOf(message, tokens));
  }

  #startAnswer({ id, model, tokens }: Message): void {
    const thread = this.#thread;
    // Nothing was removed for it, so what looked like a summary was an ordinary message.
    for (const entry of this.#staged ?? []) thread.add(entry);
    this.#staged = undefined;
    this.#usage.learn(thread, tokens);
    if (model) thread.useModel(model);
    thread.startCall();
    this.#answer = { id, added: new Set() };
  }

  #add(entry: Entry, at: number | undefined): void {
    const key = entry.kind === 'result' ? entry.callId : entry.id;
    if (this.#answer?.added.has(key)) return;
    this.#answer?.added.add(key);
    const thread = this.#thread;
    // An answer that was cancelled or came back empty is not logged, but it did end its turn.
    if (entry.kind === 'user' && thread.entries.at(-1)?.kind === 'result') {
      thread.add({ kind: 'assistant', id: `${entry.id}:unanswered`, text: '' });
    }
    thread.add(entry);
    if (entry.kind !== 'user') return;
    this.#facts.title ??= titleFrom(entry.text);
    this.#facts.lastUserAt = at;
  }
}
