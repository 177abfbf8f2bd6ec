import type { Recorder, Usage } from '../../engine/recorder';
import type { SessionFacts } from '../../engine/session';
import { countByCharacters } from '../../engine/sizing';
import type { Entry } from '../../engine/thread';
import { amount, type Fields, fields, text, titleFrom } from '../narrow';
import { type Attempt, finishCompaction, ownCount, startCompaction, truncate } from './compactions';
import { answerEntries, resultEntry, userEntries } from './entries';

export interface Row {
  readonly type: unknown;
  readonly id: string;
  readonly at: number | undefined;
  readonly data: Fields;
}

/** The two parts of the overhead, until the log shows the session's own. */
const TYPICAL_OVERHEAD = { system: 6000, tools: 8000 };
export const TYPICAL_OVERHEAD_TOKENS = TYPICAL_OVERHEAD.system + TYPICAL_OVERHEAD.tools;

/** Summaries, sampling and other side calls have interaction types of their own. */
const MAIN_CALLS = new Set<unknown>([undefined, 'conversation-agent', 'conversation-user']);
const SUBAGENT_CALLS = new Set<unknown>([...MAIN_CALLS, 'conversation-subagent']);

/** The context of the main agent, or of one sub-agent. */
export class Conversation {
  readonly thread: Recorder;
  readonly facts: SessionFacts;
  /** Where the CLI was seen to compact by itself, by model. */
  readonly compactedAt = new Map<string | undefined, number>();
  readonly #overhead = { ...TYPICAL_OVERHEAD };
  /** Usage is written just before the answer that it belongs to. */
  #usage: Usage | undefined;
  #attempt: Attempt | undefined;
  /** The text of the newest skill, which every summary carries whole. */
  #skill: string | undefined;

  constructor(thread: Recorder, facts: SessionFacts) {
    this.thread = thread;
    this.facts = facts;
  }

  take({ type, id, at, data }: Row): void {
    const { thread } = this;
    // Once calls report usage, the overhead is known better than the CLI's own count has it.
    if (thread.calls.length === 0) this.#resize('tools', amount(data.toolDefinitionsTokens));
    switch (type) {
      case 'session.start':
      case 'session.resume':
      case 'session.model_change':
      case 'session.auto_mode_resolved':
      case 'subagent.started':
        this.#useModel(data.selectedModel ?? data.newModel ?? data.chosenModel ?? data.model);
        if (type === 'session.resume') this.#abandonCompaction();
        break;
      case 'system.message':
        // It is written again whenever it changes, and replaces the one before.
        this.#resize('system', Math.round(countByCharacters(text(data.content) ?? '')));
        break;
      case 'user.message':
        this.#addMessage(userEntries(id, data), at);
        break;
      case 'system.notification':
      case 'session.mode_notice_delivered':
      case 'skill.context_delivered':
      case 'skill.context_delivered_ref':
        thread.add({ kind: 'injected', id, text: text(data.content) ?? '' });
        break;
      case 'skill.invoked':
      case 'skill.invoked_ref':
        this.#skill = text(data.content);
        break;
      case 'session.usage_record':
        this.#report(fields(data.usage), at);
        break;
      case 'assistant.message':
        this.#addAnswer(id, data);
        break;
      case 'tool.execution_complete':
        thread.add(resultEntry(id, data));
        break;
      case 'session.compaction_start':
        this.#startCompaction(data, at);
        break;
      case 'session.compaction_complete':
        finishCompaction(thread, this.#attempt ?? startCompaction(thread, data, at), id, data, this.#skill);
        this.#attempt = undefined;
        break;
      case 'session.truncation':
        truncate(thread, data, at);
        break;
      case 'session.context_cleared':
        thread.restore([]);
        thread.anchors = [];
        break;
      case 'session.shutdown':
        this.#abandonCompaction();
        break;
    }
  }

  #useModel(value: unknown): void {
    const model = text(value);
    if (!model || model === 'auto' || model === this.thread.model) return;
    this.thread.useModel(model);
    this.thread.stated = {};
  }

  #resize(part: keyof typeof TYPICAL_OVERHEAD, tokens: number | undefined): void {
    if (!tokens) return;
    this.thread.overheadTokens = Math.max(0, this.thread.overheadTokens + tokens - this.#overhead[part]);
    this.#overhead[part] = tokens;
  }

  #addMessage(entries: readonly Entry[], at: number | undefined): void {
    for (const entry of entries) this.thread.add(entry);
    if (entries[0]?.kind !== 'user') return;
    this.facts.title ??= titleFrom(entries[0].text);
    this.facts.lastUserAt = at;
  }

  #report(usage: Fields, at: number | undefined): void {
    const { thread } = this;
    if (!(this.facts.parentId === undefined ? MAIN_CALLS : SUBAGENT_CALLS).has(usage.interactionType)) return;
    this.#useModel(usage.model);
    const inputLimit = amount(usage.maxPromptTokens);
    if (inputLimit) thread.stated = { inputLimit, maxOutput: amount(usage.maxOutputTokens) };
    this.#usage = {
      promptTokens: amount(usage.inputTokens) ?? 0,
      outputTokens: amount(usage.outputTokens),
      reasoningTokens: amount(usage.reasoningTokens),
      at,
    };
    thread.startCall();
    thread.report(this.#usage);
  }

  #addAnswer(id: string, data: Fields): void {
    const { thread } = this;
    // An answer that reasons more than once is written in several chunks.
    const chunk = amount(data.chunkIndex) ?? 0;
    if (!this.#usage && chunk === 0) {
      // Where calls report usage, that names the model; an answer may spell it another way.
      if (thread.calls.length === 0) this.#useModel(data.model);
      thread.startCall();
    }
    for (const entry of answerEntries(id, data)) thread.add(entry);
    if (this.#usage) thread.report(this.#usage);
    if (chunk + 1 >= (amount(data.chunkCount) ?? 1)) this.#usage = undefined;
  }

  #startCompaction(data: Fields, at: number | undefined): void {
    const { thread } = this;
    this.#attempt = startCompaction(thread, data, at);
    const inputLimit = amount(data.tokenLimit);
    const count = ownCount(data);
    if (inputLimit) thread.stated = { ...thread.stated, inputLimit };
    else if (count && this.#attempt.known.trigger === 'automatic') this.compactedAt.set(thread.model, count);
  }

  #abandonCompaction(): void {
    if (this.#attempt) this.thread.compact({ ...this.#attempt.known, outcome: 'cancelled' });
    this.#attempt = undefined;
  }
}
