import type { Recorder } from '../../engine/recorder';
import type { LogReader, LogSource, LogState } from '../agent';
import { fields, titleFrom } from '../narrow';
import { applyRow, promptTokensOf, readChat } from './chat';
import { copilotRules, isManaged, modelName, nextModelId, statedLimits } from './limits';
import { Past } from './past';
import { recordTurn } from './turn';

/** How much of the newest text is kept for an undo: this, and the text in the bytes that were asked for. */
const UNDO_CHARACTERS = 2_000_000;
const BYTES_PER_CHARACTER = 4;

export class ChatReader implements LogReader {
  readonly #source: LogSource;
  #chat = readChat(undefined);
  #past: Past;
  /** How many turns there were when a line was lost. */
  #turnsAtGap: number | undefined;

  constructor(source: LogSource) {
    this.#source = source;
    this.#past = new Past(source.createRecorder());
  }

  push(row: unknown): void {
    const { createRecorder, textBytes } = this.#source;
    const turnCount = this.#chat.turns.length;
    const chat = applyRow(this.#chat, fields(row));
    if (chat !== this.#chat) this.#past = new Past(createRecorder());
    this.#chat = chat;
    if (textBytes !== undefined && chat.turns.length > turnCount) {
      this.#past.close(chat.turns, UNDO_CHARACTERS + textBytes / BYTES_PER_CHARACTER);
    }
  }

  markGap(): void {
    this.#turnsAtGap = this.#chat.turns.length;
  }

  state(): LogState {
    const chat = this.#chat;
    const turns = chat.turns.filter(({ isUndone }) => !isUndone);
    const earlier = turns.slice(0, -1);
    const thread = this.#past.record(earlier);
    const last = turns.at(-1);
    if (last) recordTurn(thread, last, earlier.length, true);

    const modelId = nextModelId(chat);
    const model = modelName(modelId);
    if (model) thread.useModel(model);
    if (isManaged(turns.findLast(promptTokensOf)?.modelId) && !isManaged(modelId)) voidAnchors(thread);
    thread.stated = statedLimits(chat);
    thread.hasGap = this.#turnsAtGap !== undefined && !turns.slice(this.#turnsAtGap).some(promptTokensOf);
    const facts = {
      id: chat.id ?? chat.turns.findLast((turn) => turn.result?.sessionId)?.result?.sessionId,
      title: titleFrom(chat.title ?? chat.turns[0]?.message),
      lastUserAt: chat.turns.at(-1)?.at,
      viaManometer: isManaged(modelId),
    };
    const rules = copilotRules(chat, thread.stated, this.#source);
    return { facts, thread, rules, lacksText: !this.#past.canRecord(earlier) };
  }
}

/** A managed call covered a projection, and a plain model gets the whole history. A new id voids stored anchors too. */
function voidAnchors(thread: Recorder): void {
  thread.restore(thread.entries.map((entry, i) => (i === 0 ? { ...entry, id: `${entry.id}:unmanaged` } : entry)));
}
