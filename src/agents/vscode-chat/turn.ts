import { estimateNext } from '../../engine/estimate';
import { withAfter } from '../../engine/events';
import type { Compaction, Recorder } from '../../engine/recorder';
import { createSizer, sumTokens } from '../../engine/sizing';
import type { Entry } from '../../engine/thread';
import { promptTokensOf, type Turn } from './chat';
import { isManaged, modelName } from './limits';
import type { Result, Round, Summary } from './result';

const GLOBAL_CONTEXT = 'context';
/** A background summary starts a round after the last that it covers, and one more call goes out while it runs. */
const BACKGROUND_LAG_ROUNDS = 2;
const COMPACT_COMMAND = /^\s*\/compact(\s|$)/;

function isCompactCommand(turn: Turn): boolean {
  return COMPACT_COMMAND.test(turn.message);
}

/** Only the last turn of a chat can still be running. */
export function recordTurn(thread: Recorder, turn: Turn, index: number, isLast: boolean): void {
  const id = turn.id ?? `turn:${index}`;
  const model = modelName(turn.modelId) ?? turn.result?.model;
  if (model) thread.useModel(model);
  if (isCompactCommand(turn)) {
    recordCompactCommand(thread, turn, isLast);
    return;
  }
  const knownEvents = thread.events.length;
  recordMessage(thread, turn, id);
  if (turn.result?.rounds.length) recordRounds(thread, turn, turn.result, id);
  else recordResponse(thread, turn, id);
  if (isManaged(turn.modelId)) {
    thread.events = thread.events.map((event, i) =>
      i >= knownEvents && event.inferred ? { ...event, by: 'manometer' } : event,
    );
  }
}

/** This turn's usage is the summariser's, and so no anchor. */
function recordCompactCommand(thread: Recorder, turn: Turn, isLast: boolean): void {
  const summary = turn.result?.summaries.at(-1);
  const known: Compaction = { trigger: 'manual', at: turn.at };
  if (summary?.text) {
    const spent = { durationMs: turn.elapsedMs, spentTokens: turn.promptTokens };
    thread.compact({ ...known, ...spent }, afterSummary(thread.entries, summary, thread.entries.length));
  } else {
    thread.compact({ ...known, outcome: turn.state ?? (turn.result ? 'failed' : isLast ? 'running' : 'cancelled') });
  }
}

function recordMessage(thread: Recorder, { message, result }: Turn, id: string): void {
  if (result?.globalContext.text && thread.entries.length === 0) {
    thread.add({ kind: 'injected', id: GLOBAL_CONTEXT, ...result.globalContext });
  }
  thread.add({ kind: 'user', id, text: message });
  if (result?.message.text) {
    const { text, images } = result.message;
    thread.add({ kind: 'injected', id: `${id}:context`, text: text.replace(message, ''), images });
  }
}

function recordRounds(thread: Recorder, turn: Turn, { rounds, summaries }: Result, id: string): void {
  // A call that failed or was cancelled leaves an empty round, and no usage.
  const reportingIndex = Math.max(
    0,
    rounds.findLastIndex((round) => round.answer.length > 0),
  );
  const due = summaries.map((summary) => ({ summary, before: firstCallWith(summary, rounds, reportingIndex) }));
  let firstRequestLength = thread.entries.length;
  const summarize = (index: number, at: number | undefined): void => {
    for (const { summary } of due.filter(({ before }) => before === index)) {
      recordSummary(thread, summary, id, at);
      if (summary.text) firstRequestLength = thread.entries.length;
    }
  };
  for (const [index, round] of rounds.entries()) {
    summarize(index, round.at);
    thread.startCall();
    if (index === reportingIndex) measureCompaction(thread, turn, firstRequestLength);
    for (const entry of round.answer) thread.add(entry);
    if (index === reportingIndex) report(thread, turn, round);
    for (const entry of round.results) thread.add(entry);
  }
  summarize(rounds.length, rounds.at(-1)?.at);
}

/** The log does not say which call first used a summary. One that covers an earlier turn is taken to open this one. */
function firstCallWith({ roundId, inBackground }: Summary, rounds: readonly Round[], reportingIndex: number): number {
  const next = rounds.findIndex((round) => round.id === roundId) + 1;
  return next > 0 && inBackground ? Math.max(next, Math.min(next + BACKGROUND_LAG_ROUNDS, reportingIndex)) : next;
}

/** Without rounds, the usage covers tool calls that the log does not show yet. */
function recordResponse(thread: Recorder, turn: Turn, id: string): void {
  const text = turn.response.map((part) => part.text).join('');
  const answer: Entry = { kind: 'assistant', id: `${id}:answer:${text.length}`, text };
  const tools = turn.response.filter((part) => part.isTool).length;
  // The anchor covers the answer so far, so a stored copy of it cannot match once the rounds are known.
  const inProgress = tools > 0 || !turn.result;
  for (let call = 1; call < tools; call++) thread.startCall();
  if (inProgress) thread.add(answer);
  thread.startCall();
  if (!inProgress) thread.add(answer);
  report(thread, turn);
}

function report(thread: Recorder, turn: Turn, round?: Round): void {
  const outputTokens = turn.result?.outputTokens ?? turn.outputTokens;
  thread.report({ promptTokens: promptTokensOf(turn), outputTokens, at: round?.at ?? turn.at });
}

/** The next report comes at the end of a turn. What its rounds added since the compaction is no part of "after". */
function measureCompaction(thread: Recorder, turn: Turn, firstRequestLength: number): void {
  const reported = promptTokensOf(turn);
  if (!reported || thread.anchors.length > 0) return;
  const grown = sumTokens(thread.entries.slice(firstRequestLength), createSizer(thread.model));
  const after = Math.max(reported - grown, Math.min(reported, thread.overheadTokens));
  thread.events = withAfter(thread.events, after, true);
}

function recordSummary(thread: Recorder, summary: Summary, turnId: string, at: number | undefined): void {
  const { text, promptTokens, spentTokens, durationMs } = summary;
  const before = promptTokens ?? estimateNext(thread).tokens;
  const known: Compaction = { trigger: 'automatic', before, spentTokens, durationMs, at };
  if (!text) {
    thread.compact({ ...known, outcome: 'failed' });
    return;
  }
  const turnStart = thread.entries.findLastIndex(({ id }) => id === turnId);
  thread.compact(known, afterSummary(thread.entries, summary, Math.max(0, turnStart)));
}

/** `otherwiseFrom` is where the kept entries start if the summary's round is not among them. */
function afterSummary(entries: readonly Entry[], { roundId, text }: Summary, otherwiseFrom: number): Entry[] {
  const keptFrom = entries.findLastIndex(({ id }) => id.startsWith(`${roundId}:`)) + 1 || otherwiseFrom;
  return [
    ...entries.slice(0, Math.min(1, keptFrom)).filter(({ id }) => id === GLOBAL_CONTEXT),
    { kind: 'summary', id: `summary:${roundId}:${text.length}`, text },
    ...entries.slice(keptFrom),
  ];
}
