import type { LogReader, LogSource, LogState } from '../agent';
import { fields, titleFrom } from '../narrow';
import { applyRow, readChat } from './chat';
import { copilotRules, modelName, nextModelId, statedLimits } from './limits';
import { recordTurn } from './turn';

export function createChatReader(source: LogSource): LogReader {
  let chat = readChat(undefined);
  /** How many turns there were when a line was lost. */
  let turnsAtGap: number | undefined;
  return {
    push(row) {
      chat = applyRow(chat, fields(row));
    },
    markGap() {
      turnsAtGap = chat.turns.length;
    },
    state(): LogState {
      const { turns } = chat;
      const thread = source.createRecorder();
      for (const [i, turn] of turns.entries()) recordTurn(thread, turn, turn.id ?? `turn:${i}`, i === turns.length - 1);
      const model = modelName(nextModelId(chat));
      if (model) thread.useModel(model);
      thread.stated = statedLimits(chat);
      thread.hasGap =
        turnsAtGap !== undefined &&
        !turns.slice(turnsAtGap).some((turn) => turn.promptTokens ?? turn.result?.promptTokens);
      const facts = {
        id: chat.id ?? turns.findLast((turn) => turn.result?.sessionId)?.result?.sessionId,
        title: titleFrom(chat.title ?? turns[0]?.message),
        lastUserAt: turns.at(-1)?.at,
      };
      return { facts, thread, rules: copilotRules(chat, thread.stated, source) };
    },
  };
}
