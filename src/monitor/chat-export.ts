import { existsSync, readFileSync } from 'node:fs';
import { type Fields, fields, list, text } from '../agents/narrow';

export const READING_TOOL = 'manometer_reading';

/** What an export shows of the chat's newest turn. */
export interface LastTurn {
  /** The session that the newest finished turn names. A fork carries the name of its source until its first turn ends. */
  readonly sessionId: string | undefined;
  readonly running: boolean;
  readonly modelId: string | undefined;
  /** `agent`, `ask` or `edit`. */
  readonly mode: string | undefined;
  /** The last thing that the answer says. */
  readonly remark: string | undefined;
}

export function lastTurn(requests: readonly Fields[]): LastTurn {
  const last = fields(requests.at(-1));
  const remarks = list(last.response).flatMap((part) => (fields(part).kind ? [] : (text(fields(part).value) ?? [])));
  return {
    sessionId: requests.map(({ result }) => text(fields(fields(result).metadata).sessionId)).findLast(Boolean),
    // An export calls a running turn cancelled. Only one that has ended has a result or a duration.
    running: requests.length > 0 && last.result === undefined && last.elapsedMs === undefined,
    modelId: text(last.modelId),
    mode: text(fields(last.modeInfo).kind),
    remark: text(fields(fields(last.result).errorDetails).message) ?? remarks.at(-1),
  };
}

/**
 * The session of a turn that is still running, which names none. Undefined unless there is evidence: the chat's
 * transcript is being written, or it is calling the reading tool as `callerId` is.
 */
export function runningSessionId(
  requests: readonly Fields[],
  transcripts: ReadonlyMap<string, string>,
  callerId: string | undefined,
): string | undefined {
  const { sessionId } = lastTurn(requests);
  if (sessionId && (sessionId === callerId || transcripts.has(sessionId))) return sessionId;

  const calls = list(requests.at(-1)?.response)
    .map(fields)
    .filter(({ toolCallId }) => toolCallId);
  const [first] = calls;
  if (!first) return undefined;
  const holders = [...transcripts].filter(
    ([, file]) => existsSync(file) && readFileSync(file).includes(JSON.stringify(first.toolCallId)),
  );
  if (holders.length === 1) return holders[0]?.[0];
  return calls.at(-1)?.toolId === READING_TOOL ? callerId : undefined;
}
