import { readFileSync } from 'node:fs';
import { type Fields, fields, list, parseJson } from '../agents/narrow';
import { vscodeChat } from '../agents/vscode-chat';
import { modelName } from '../agents/vscode-chat/limits';
import { type ForgottenItem, listForgotten } from '../engine/forgotten';
import { type Observer, Recorder } from '../engine/recorder';
import { type Session, sessionKey } from '../engine/session';
import type { Log } from '../logs/log-file';
import { ChatActivity, type CopilotFolders } from './chat-activity';
import { type LastTurn, lastTurn, runningSessionId } from './chat-export';
import type { Snapshot, Tracker } from './tracker';

export interface ExportHints {
  /** VS Code's `maxInputTokens` by model id, for those that it was asked about. An export states no limits. */
  readonly inputLimits: ReadonlyMap<string, number | undefined>;
  /** The session that is calling the reading tool. */
  readonly callerId?: string;
}

export interface ExportedChat extends LastTurn {
  /** Absent while it is not certain which session this is. */
  readonly session?: Session;
  /** Nothing was taken from the export, because this model is missing from `inputLimits`. */
  readonly needsLimitOf?: string;
}

export interface ChatJobs {
  /** See `ChatActivity.next`. */
  awaitChatActivity(folders: CopilotFolders, timeoutMs: number | undefined): Promise<boolean>;
  /** Lets an exported chat stand for its session, if it holds anything new. */
  takeChatExport(file: string, hints: ExportHints): ExportedChat;
}

export function chatJobs(tracker: Tracker): ChatJobs {
  const activity = new ChatActivity();
  let watching = false;

  function read(file: string, chat: Fields): Snapshot {
    const losses = new Map<string, () => readonly ForgottenItem[]>();
    const onCompaction: Observer['onCompaction'] = ({ id }, before, after) => {
      // The recorder goes on adding to these arrays.
      const [was, is] = [[...before], [...after]];
      losses.set(id, () => listForgotten(was, is));
    };
    const createRecorder = (): Recorder => new Recorder(vscodeChat.typicalOverheadTokens, { onCompaction });
    const reader = vscodeChat.createReader({ file, place: tracker.config.place, createRecorder });
    reader.push(chat);
    const forgotten = (eventId: string): readonly ForgottenItem[] => losses.get(eventId)?.() ?? [];
    return { ...reader.state(), agent: vscodeChat, modifiedAt: Date.now(), forgotten };
  }

  return {
    awaitChatActivity(folders, timeoutMs) {
      if (!watching) activity.watch(folders, tracker.warn);
      watching = true;
      return activity.next(timeoutMs);
    },

    takeChatExport(file, { inputLimits, callerId }) {
      const chat = fields(parseJson(readFileSync(file, 'utf8')));
      const requests = list(chat.requests).map(fields);
      const turn = lastTurn(requests);
      const id = turn.running ? runningSessionId(requests, activity.transcripts, callerId) : turn.sessionId;
      // Inline chats, in an editor or a terminal, are no sessions.
      if (!id || chat.initialLocation !== 'panel') return turn;
      if (!turn.running) activity.transcripts.delete(id);

      const key = sessionKey(vscodeChat.id, id);
      const known = tracker.logOf(key);
      const { modelId = '' } = turn;
      // The chat's own file states more than the API does: the max output, and a context size that the user chose.
      const stating = known?.thread.stated.inputLimit && isOnModel(known, modelId) ? known : undefined;
      if (!stating && modelId && !inputLimits.has(modelId)) return { ...turn, needsLimitOf: modelId };

      const log = read(file, {
        sessionId: id,
        customTitle: known?.facts.title,
        selectedModel: { metadata: { maxInputTokens: inputLimits.get(modelId) } },
        requests: turn.running ? requests.with(-1, { ...requests.at(-1), modelState: undefined }) : requests,
      });
      if (stating) log.thread.stated = stating.thread.stated;
      if (!known || isAhead(log, known)) tracker.putSnapshot(key, { ...log, rules: stating?.rules ?? log.rules });
      return { ...turn, sessionId: id, session: tracker.sessionOf(key) };
    },
  };
}

/** "Auto" names no model. */
function isOnModel({ thread }: Log, modelId: string): boolean {
  return thread.model === (modelName(modelId) ?? thread.model);
}

/** Compares content, because the window's clock and this one may differ. */
function isAhead(log: Log, known: Log): boolean {
  const later = (log.facts.lastUserAt ?? 0) - (known.facts.lastUserAt ?? 0);
  const end = ({ thread }: Log): string =>
    [thread.digests.at(-1), thread.calls.at(-1)?.promptTokens, thread.events.at(-1)?.outcome].join();
  return later > 0 || (later === 0 && end(log) !== end(known));
}
