import type { Recorder } from '../../engine/recorder';
import type { LogReader, LogSource, LogState } from '../agent';
import { fields, titleFrom } from '../narrow';
import { applyRow, promptTokensOf, readChat, type Turn } from './chat';
import { copilotRules, isManaged, modelName, nextModelId, statedLimits } from './limits';
import { recordTurn } from './turn';

export class ChatReader implements LogReader {
  readonly #source: LogSource;
  #chat = readChat(undefined);
  /** All turns but the last, which is the only one that an append changes. */
  #settled: { readonly thread: Recorder; readonly turns: Turn[] } | undefined;
  /** How many turns there were when a line was lost. */
  #turnsAtGap: number | undefined;

  constructor(source: LogSource) {
    this.#source = source;
  }

  push(row: unknown): void {
    this.#chat = applyRow(this.#chat, fields(row));
  }

  markGap(): void {
    this.#turnsAtGap = this.#chat.turns.length;
  }

  state(): LogState {
    const chat = this.#chat;
    const { turns } = chat;
    const thread = this.#settle(turns.slice(0, -1)).fork();
    const last = turns.at(-1);
    if (last) recordTurn(thread, last, turns.length - 1, true);

    const modelId = nextModelId(chat);
    const model = modelName(modelId);
    if (model) thread.useModel(model);
    if (isManaged(turns.findLast(promptTokensOf)?.modelId) && !isManaged(modelId)) voidAnchors(thread);
    thread.stated = statedLimits(chat);
    thread.hasGap = this.#turnsAtGap !== undefined && !turns.slice(this.#turnsAtGap).some(promptTokensOf);
    const facts = {
      id: chat.id ?? turns.findLast((turn) => turn.result?.sessionId)?.result?.sessionId,
      title: titleFrom(chat.title ?? turns[0]?.message),
      lastUserAt: last?.at,
      viaManometer: isManaged(modelId),
    };
    return { facts, thread, rules: copilotRules(chat, thread.stated, this.#source) };
  }

  #settle(turns: readonly Turn[]): Recorder {
    const stillHolds = this.#settled?.turns.every((turn, i) => turn === turns[i]);
    if (!this.#settled || !stillHolds) this.#settled = { thread: this.#source.createRecorder(), turns: [] };
    const settled = this.#settled;
    for (const turn of turns.slice(settled.turns.length)) {
      recordTurn(settled.thread, turn, settled.turns.length, false);
      settled.turns.push(turn);
    }
    return settled.thread;
  }
}

/** A managed call covered a projection, and a plain model gets the whole history. A new id voids stored anchors too. */
function voidAnchors(thread: Recorder): void {
  thread.restore(thread.entries.map((entry, i) => (i === 0 ? { ...entry, id: `${entry.id}:unmanaged` } : entry)));
}
