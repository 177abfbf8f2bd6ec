import { estimateNext } from '../../engine/estimate';
import { oneLine } from '../../engine/format';
import type { Recorder } from '../../engine/recorder';
import type { SessionFacts } from '../../engine/session';
import type { Entry } from '../../engine/thread';
import { readRows } from '../../logs/rows';
import type { LogReader, LogSource, LogState, Skimmed } from '../agent';
import { amount, type Fields, fields, list, text, time } from '../narrow';
import { readTrimMark } from '../trim-mark';
import { CallTracker } from './calls';
import { entriesOf } from './entries';
import { piecesOf } from './pieces';
import { rulesOf, statedLimits } from './rules';
import { Skimmer } from './skim';

/** The editor extension puts the open files before the user's words. */
const REQUEST_HEADING = '## My request for Codex:';
const NEARLY_FULL = 0.8;
const NEARLY_OURS = 0.9;

/** Reads a rollout, and before it the files that it continues. */
export class CodexReader implements LogReader {
  readonly #source: LogSource;
  readonly #thread: Recorder;
  readonly #calls: CallTracker;
  readonly #facts: SessionFacts = {};
  readonly #skimmer = new Skimmer({
    onItem: (kind) => {
      this.#itemCount++;
      this.#calls.noteItem(kind);
      this.#lastSkimmed = kind;
    },
    onUsage: (figures, at, statedWindow) => {
      this.#stateWindow(statedWindow);
      this.#calls.report(figures, at);
    },
  });
  /** Of skimmed items only the kind of the last matters: it tells whether the user's next words open a turn. */
  #lastSkimmed: Entry['kind'] | undefined;
  #itemCount = 0;
  /** The turn has no message from the user so far. */
  #isBareTurn = false;

  constructor(source: LogSource) {
    this.#source = source;
    this.#thread = source.createRecorder();
    this.#calls = new CallTracker(this.#thread);
  }

  push(value: unknown): void {
    const row = fields(value);
    const payload = fields(row.payload);
    const at = time(row.timestamp);
    if (row.type === 'response_item') this.#readItem(payload, at);
    else if (row.type === 'event_msg') this.#readEvent(payload, at);
    else if (row.type === 'token_usage_record') this.#calls.report(fields(payload.usage), at);
    else if (row.type === 'compacted') this.#readCompaction(payload, at);
    else if (row.type === 'turn_context') this.#useModel(payload);
    else if (row.type === 'session_meta') this.#readMeta(payload, at);
    readTrimMark(row, this.#thread, this.#facts);
  }

  skim(line: string): Skimmed | 'nothing' | undefined {
    return this.#skimmer.skim(line);
  }

  markGap(): void {
    this.#thread.hasGap = true;
  }

  state(): LogState {
    const thread = this.#thread;
    const rules = rulesOf(thread.stated.contextWindow, thread.peakTokens, this.#source.place);
    return { facts: this.#facts, thread, rules };
  }

  /** Only the first is the thread's own: those of its parents follow. */
  #readMeta(meta: Fields, at: number | undefined): void {
    if (this.#facts.id) return;
    const spawn = fields(fields(fields(meta.source).subagent).thread_spawn);
    this.#facts.id = text(meta.id);
    this.#facts.cwd = text(meta.cwd);
    this.#facts.parentId = text(meta.parent_thread_id ?? spawn.parent_thread_id);
    this.#facts.title = text(meta.agent_nickname ?? spawn.agent_nickname);
    if (!meta.history_base || !this.#facts.id) return;

    const earlier = piecesOf(this.#source.file, this.#source.place).slice(0, -1);
    if (earlier.length === 0) {
      // Such a version logs its instructions and tools as items, and they are missing with the rest.
      this.#thread.overheadTokens = 0;
      this.markGap();
    }
    for (const { file, to } of earlier) for (const row of readRows(file, 0, to)) this.push(row);
    // The user made this branch, which now stands for the thread.
    if (!this.#facts.parentId) this.#facts.lastUserAt = at ?? this.#facts.lastUserAt;
  }

  #readItem(item: Fields, at: number | undefined): void {
    if (this.#lastSkimmed) {
      const kind = this.#lastSkimmed === 'result' ? 'result' : 'assistant';
      this.#thread.add({ id: String(this.#itemCount - 1), kind, callId: '', text: '' });
      this.#lastSkimmed = undefined;
    }
    for (const entry of entriesOf(item, String(this.#itemCount++))) {
      this.#calls.add(entry);
      if (entry.kind === 'user') this.#notePrompt(entry.text, at);
    }
  }

  #notePrompt(words: string, at: number | undefined): void {
    this.#isBareTurn = false;
    this.#facts.title ||= oneLine(words.split(REQUEST_HEADING).at(-1) ?? '');
    if (!this.#facts.parentId) this.#facts.lastUserAt = at ?? this.#facts.lastUserAt;
  }

  #readEvent(event: Fields, at: number | undefined): void {
    if (event.type === 'token_count') {
      const info = fields(event.info);
      this.#stateWindow(info.model_context_window);
      this.#calls.report(fields(info.last_token_usage), at);
      this.#readOwnEstimate(fields(info.last_token_usage));
    } else if (event.type === 'task_started') {
      this.#stateWindow(event.model_context_window);
      this.#calls.startTurn();
      this.#isBareTurn = true;
    } else if (event.type === 'thread_rolled_back') {
      this.#rollBack(amount(event.num_turns) ?? 0);
    } else if (event.type === 'thread_name_updated') {
      this.#facts.title = oneLine(text(event.thread_name) ?? '') || this.#facts.title;
    } else if (event.type === 'thread_settings_applied') {
      this.#useModel(fields(event.thread_settings));
    }
  }

  /** Codex sizes the context after a compaction. A figure far below ours has left out the tools. */
  #readOwnEstimate(figures: Fields): void {
    const { events, callCount, stated } = this.#thread;
    if (figures.input_tokens !== 0 || events.at(-1)?.callIndex !== callCount) return;
    const total = amount(figures.total_tokens) ?? 0;
    if (total > NEARLY_FULL * (stated.inputLimit ?? total)) return;
    if (total > NEARLY_OURS * estimateNext(this.#thread).tokens) this.#thread.presume(total);
  }

  #readCompaction(record: Fields, at: number | undefined): void {
    const summary = text(record.message) ?? '';
    const spentTokens = this.#calls.endAtCompaction(summary !== '');
    const remaining: Entry[] = Array.isArray(record.replacement_history)
      ? list(record.replacement_history).flatMap((item) => entriesOf(fields(item), String(this.#itemCount++)))
      : [
          ...this.#thread.entries.filter(({ kind }) => kind === 'user' || kind === 'system'),
          { id: String(this.#itemCount++), kind: 'summary', text: summary },
        ];
    // Codex also compacts by itself at the start of a turn, but only when the context is nearly full.
    const isFull = (this.#thread.calls.at(-1)?.promptTokens ?? 0) > NEARLY_FULL * (this.#thread.stated.inputLimit ?? 0);
    const trigger = this.#isBareTurn ? (isFull ? undefined : 'manual') : 'automatic';
    this.#thread.compact({ trigger, at, spentTokens }, remaining);
    this.#lastSkimmed = undefined;
  }

  #rollBack(turns: number): void {
    const { entries } = this.#thread;
    const starts = entries.flatMap(({ kind }, index) => (kind === 'user' ? [index] : []));
    if (turns > 0) this.#thread.restore(entries.slice(0, starts.at(-turns) ?? starts[0]));
    this.#lastSkimmed = undefined;
    this.#calls.startTurn();
  }

  #stateWindow(value: unknown): void {
    const inputLimit = amount(value);
    if (inputLimit && inputLimit !== this.#thread.stated.inputLimit) this.#thread.stated = statedLimits(inputLimit);
  }

  #useModel({ model }: Fields): void {
    if (typeof model === 'string') this.#thread.useModel(model);
  }
}
