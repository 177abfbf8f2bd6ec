import { amount, type Fields, fields, isFields, list, text, time } from '../narrow';
import { type Result, readResult } from './result';

/** What the chat view showed of an answer. It is all there is of a running turn, or of another participant's. */
export interface ResponsePart {
  readonly text: string;
  readonly isTool: boolean;
}

/** One message of the user and all that followed it. Replaced, never changed, so identity shows a change. */
export interface Turn {
  readonly id?: string;
  readonly at?: number;
  readonly message: string;
  /** `vendor/id` or `vendor/group/id`. */
  readonly modelId?: string;
  readonly contextSize?: number;
  readonly state?: 'cancelled' | 'failed';
  /** Hidden by an undo or a restored checkpoint. VS Code removes it only when the next message is sent. */
  readonly isUndone?: boolean;
  readonly promptTokens?: number;
  readonly outputTokens?: number;
  readonly elapsedMs?: number;
  readonly response: readonly ResponsePart[];
  readonly result?: Result;
}

export interface Chat {
  id?: string;
  title?: string;
  /** The model picker's choice, which the next request will use. */
  selectedModel: Fields;
  readonly turns: Turn[];
  /** How many earlier turns were in lines that could not be read. The log's indexes still count them. */
  lostTurns: number;
}

const REPLACE = 0;
const SPLICE = 2;
const MODEL_STATES = new Map<unknown, Turn['state']>([
  [2, 'cancelled'],
  [3, 'failed'],
]);

/** Zero where the turn reported none. */
export function promptTokensOf(turn: Turn): number {
  return turn.promptTokens ?? turn.result?.promptTokens ?? 0;
}

function isChat(value: unknown): boolean {
  const { requests, responderUsername, sessionId, initialLocation } = fields(value);
  return Array.isArray(requests) && (responderUsername ?? initialLocation ?? sessionId) !== undefined;
}

/** A log whose first line is damaged, or over the limit, is still known by its later ones. */
export function isChatRow(value: unknown): boolean {
  const { kind, k, v } = fields(value);
  return kind === REPLACE ? isChat(v) : isChat(value) || (typeof kind === 'number' && list(k)[0] === 'requests');
}

export function readChat(value: unknown): Chat {
  const chat = fields(value);
  return {
    id: text(chat.sessionId),
    title: text(chat.customTitle),
    selectedModel: fields(fields(chat.inputState).selectedModel ?? chat.selectedModel),
    turns: list(chat.requests).map(readTurn),
    lostTurns: 0,
  };
}

/**
 * Applies one row: a mutation, or a whole flat or exported chat. A path is only ever compared with the few that
 * matter, and never followed, so no row can reach anything else.
 */
export function applyRow(chat: Chat, row: Fields): Chat {
  if (isChat(row)) return readChat(row);
  if (row.kind === REPLACE) return isChat(row.v) ? readChat(row.v) : chat;

  const [key, index, field, ...deeper] = list(row.k);
  if (key === 'customTitle') chat.title = text(row.v);
  else if (key === 'inputState' && index === undefined) chat.selectedModel = fields(fields(row.v).selectedModel);
  else if (key === 'inputState' && index === 'selectedModel' && !field) chat.selectedModel = fields(row.v);
  else if (key === 'requests' && index === undefined) splice(chat.turns, row, readTurn, chat.lostTurns);
  else if (key === 'requests' && typeof index === 'number' && deeper.length === 0) setField(chat, index, field, row);
  return chat;
}

function setField(chat: Chat, index: number, field: unknown, row: Fields): void {
  if (!Number.isSafeInteger(index) || index < chat.lostTurns) return;
  chat.lostTurns = Math.max(chat.lostTurns, index - chat.turns.length);
  const own = index - chat.lostTurns;
  chat.turns[own] = withField(chat.turns[own] ?? readTurn(undefined), field, row);
}

/** A splice cuts the array to length `i`, if that is given, and appends. Any other row replaces it. */
function splice<T>(items: T[], { kind, i, v }: Fields, read: (value: unknown) => T, lost = 0): T[] {
  if (kind !== SPLICE) items.splice(0);
  else if (typeof i === 'number') items.splice(Math.max(0, i - lost));
  for (const value of list(v)) items.push(read(value));
  return items;
}

function readTurn(request: unknown): Turn {
  let turn: Turn = { message: '', response: [] };
  for (const [field, v] of Object.entries(fields(request))) turn = withField(turn, field, { v });
  return turn;
}

function withField(turn: Turn, field: unknown, row: Fields): Turn {
  const { v } = row;
  switch (field) {
    case 'requestId':
      return { ...turn, id: text(v) };
    case 'timestamp':
      return { ...turn, at: time(v) };
    case 'message':
      return { ...turn, message: text(v) ?? text(fields(v).text) ?? '' };
    case 'modelId':
      return { ...turn, modelId: text(v) };
    case 'modelConfiguration':
      return { ...turn, contextSize: amount(fields(v).contextSize) };
    case 'modelState':
      return { ...turn, state: MODEL_STATES.get(fields(v).value) };
    // With `afterUndoStop`, only edits were taken back, and the turn stays.
    case 'shouldBeRemovedOnSend':
      return { ...turn, isUndone: isFields(v) && !v.afterUndoStop };
    case 'promptTokens':
      return { ...turn, promptTokens: amount(v) };
    // `completionTokens` is the sum over the turn's calls, and so of no use.
    case 'lastCallCompletionTokens':
      return { ...turn, outputTokens: amount(v) };
    case 'elapsedMs':
      return { ...turn, elapsedMs: amount(v) };
    case 'response':
      return { ...turn, response: splice([...turn.response], row, readResponsePart) };
    case 'result':
      return { ...turn, result: isFields(v) ? readResult(v) : undefined };
    default:
      return turn;
  }
}

function readResponsePart(value: unknown): ResponsePart {
  const part = fields(value);
  return {
    text: (part.kind === undefined && text(part.value)) || '',
    isTool: part.kind === 'toolInvocationSerialized',
  };
}
