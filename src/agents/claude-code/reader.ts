import type { Recorder } from '../../engine/recorder';
import { createSizer } from '../../engine/sizing';
import type { Entry } from '../../engine/thread';
import type { LogReader, LogSource, LogState, Place, Skimmed } from '../agent';
import { amount, type Fields, fields, list, text, time } from '../narrow';
import { readTrimMark } from '../trim-mark';
import { entriesOf } from './entries';
import { FactFinder } from './facts';
import { rulesOf } from './rules';
import { SeenIds } from './seen-ids';
import { Skimmer } from './skim';
import { MADE_UP_MODEL, usageOf } from './usage';

const CONVERSATION_ROWS = new Set<unknown>(['user', 'assistant', 'attachment', 'system']);
/** The files and notes that follow a summary. Versions that state no `postTokens` do not log them. */
const RESTORED_FILES = { kind: 'injected', text: '', hiddenTokens: 7000 } as const;
const MOST_BRANCH_POINTS = 5000;

/** Reads rows in file order. `parentUuid` often bypasses rows that were sent, so it only serves to spot a rewind. */
export class ClaudeCodeReader implements LogReader {
  readonly #place: Place;
  readonly #thread: Recorder;
  readonly #finder: FactFinder;
  readonly #seen = new SeenIds();
  readonly #skimmer = new Skimmer((id, model, usage) => {
    this.#enterReply(id, model);
    this.#thread.report(usage);
  });
  /** The first entry of each prompt in the context, by the prompt's parent. */
  readonly #promptAfter = new Map<unknown, string>();
  /** The size of the system prompt and of the tools, as last logged. */
  readonly #fixedTokens = new Map<string, number>();
  #isSubagent: boolean | undefined;
  #replyId: unknown;
  #extended = false;
  #compactedAt: number | undefined;

  constructor({ file, place, createRecorder }: LogSource) {
    this.#place = place;
    this.#thread = createRecorder();
    this.#finder = new FactFinder(file);
  }

  push(value: unknown): void {
    const row = fields(value);
    if (CONVERSATION_ROWS.has(row.type)) {
      if (this.#isOwn(row) && typeof row.uuid === 'string' && !this.#seen.repeats(row.uuid)) this.#read(row);
    } else {
      this.#finder.noteTitle(row);
      readTrimMark(row, this.#thread, this.#finder.facts);
    }
  }

  skim(line: string): Skimmed | 'nothing' | undefined {
    return this.#skimmer.skim(line);
  }

  markGap(): void {
    this.#thread.hasGap = true;
  }

  state(): LogState {
    const { facts } = this.#finder;
    const { model, peakTokens } = this.#thread;
    const evidence = { model, peakTokens, extended: this.#extended, compactedAt: this.#compactedAt, cwd: facts.cwd };
    return { facts, thread: this.#thread, rules: rulesOf(evidence, this.#place) };
  }

  /** Early versions wrote a sub-agent's rows, without an `agentId`, into the log of its parent. */
  #isOwn(row: Fields): boolean {
    const isSidechain = row.isSidechain === true;
    if (!isSidechain || row.agentId) this.#isSubagent ??= isSidechain;
    return isSidechain === this.#isSubagent;
  }

  #read(row: Fields): void {
    this.#finder.noteRow(row);
    if (row.type === 'assistant') this.#readReply(row);
    else if (row.subtype === 'compact_boundary') this.#readCompaction(row);
    else this.#readInput(row);
  }

  /** One reply is a row for each block, and the results of its first calls may come between them. */
  #readReply(row: Fields): void {
    const message = fields(row.message);
    if (message.model === MADE_UP_MODEL || row.isApiErrorMessage === true) return;
    this.#enterReply(message.id ?? row.uuid, text(message.model));
    if (typeof row.requestedModel === 'string') this.#extended = /\[1m\]$/i.test(row.requestedModel);
    for (const entry of entriesOf(row)) this.#thread.add(entry);
    this.#thread.report(usageOf(row));
  }

  #enterReply(id: unknown, model: string | undefined): void {
    if (id !== this.#replyId) this.#thread.startCall();
    this.#replyId = id;
    this.#useModel(model);
  }

  #readInput(row: Fields): void {
    const entries = entriesOf(row);
    const [first] = entries;
    const isPrompt = first && first.kind !== 'result';
    if (isPrompt && row.type === 'user') this.#followBranch(row.parentUuid, first);
    for (const entry of entries) {
      this.#thread.add(entry);
      if (isPrompt && entry.kind === 'user') this.#finder.notePrompt(row, entry.text);
    }
    const attachment = fields(row.attachment);
    if (attachment.type === 'prompt_snapshot') this.#readSnapshot(attachment);
    const chosen = attachment.type === 'model' && text(fields(attachment.identity).modelId);
    if (chosen) {
      this.#useModel(chosen.replace(/\[1m\]$/i, ''));
      this.#extended = /\[1m\]$/i.test(chosen);
    }
  }

  /** A rewind writes nothing. It shows when a prompt has the same parent as an earlier one, which it replaces. */
  #followBranch(parent: unknown, { id }: Entry): void {
    if (parent === undefined) return;
    const replaced = this.#promptAfter.get(parent);
    const { entries } = this.#thread;
    const count = replaced === undefined ? -1 : entries.findLastIndex((entry) => entry.id === replaced);
    if (count >= 0) this.#thread.restore(entries.slice(0, count));
    if (this.#promptAfter.size >= MOST_BRANCH_POINTS) this.#promptAfter.clear();
    this.#promptAfter.set(parent, id);
  }

  #readCompaction(row: Fields): void {
    const metadata = fields(row.compactMetadata);
    const before = amount(metadata.preTokens);
    const automatic = metadata.trigger === 'auto';
    if (automatic) this.#compactedAt = before;
    const preserved = new Set(list(fields(metadata.preservedMessages).uuids));
    const kept = this.#thread.entries.filter(({ id }) => preserved.has(id.slice(0, id.lastIndexOf(':'))));
    this.#thread.compact(
      {
        trigger: automatic ? 'automatic' : metadata.trigger === 'manual' ? 'manual' : undefined,
        before,
        at: time(row.timestamp),
        durationMs: amount(metadata.durationMs),
      },
      metadata.postTokens === undefined ? [...kept, { ...RESTORED_FILES, id: `${row.uuid}:0` }] : kept,
    );
    this.#promptAfter.clear();
  }

  #readSnapshot(snapshot: Fields): void {
    const size = createSizer(this.#thread.model);
    for (const part of ['systemPrompt', 'tools']) {
      if (list(snapshot[part]).length === 0) continue;
      const tokens = size({ id: part, kind: 'system', text: JSON.stringify(snapshot[part]) });
      this.#thread.overheadTokens += tokens - (this.#fixedTokens.get(part) ?? tokens);
      this.#fixedTokens.set(part, tokens);
    }
  }

  #useModel(model: string | undefined): void {
    if (!model || model === this.#thread.model) return;
    this.#compactedAt = undefined;
    this.#thread.useModel(model);
  }
}
