import type { Entry, ImageSize } from '../../engine/thread';
import { amount, type Fields, fields, imageSize, list, text, time } from '../narrow';

/** One model call of a turn: its answer, and the results of the tools it asked for. */
export interface Round {
  readonly id: string;
  readonly answer: readonly Entry[];
  readonly results: readonly Entry[];
  readonly at?: number;
}

export interface Summary {
  /** The summary stands for everything up to and including this round. */
  readonly roundId?: string;
  /** Empty for an attempt that failed. */
  readonly text: string;
  readonly inBackground: boolean;
  /** A summary made in the background is asked for with the whole prompt, and so measures it. */
  readonly promptTokens?: number;
  readonly spentTokens?: number;
  readonly durationMs?: number;
}

export interface Content {
  readonly text: string;
  readonly images?: readonly ImageSize[];
}

/** What Copilot stores once a turn has ended. */
export interface Result {
  readonly sessionId?: string;
  readonly model?: string;
  readonly promptTokens?: number;
  readonly outputTokens?: number;
  readonly globalContext: Content;
  /** The user's message as sent, with its attachments and reminders. */
  readonly message: Content;
  readonly rounds: readonly Round[];
  readonly summaries: readonly Summary[];
}

export function readResult(result: Fields): Result {
  const metadata = fields(result.metadata);
  const usage = fields(result.usage);
  const summaries = metadata.summaries ?? (metadata.summary ? [metadata.summary] : []);
  return {
    sessionId: text(metadata.sessionId),
    model: text(metadata.resolvedModel),
    promptTokens: amount(metadata.promptTokens) ?? amount(usage.promptTokens),
    outputTokens: amount(metadata.outputTokens) ?? amount(usage.completionTokens),
    globalContext: readRendered(metadata.renderedGlobalContext),
    message: readRendered(metadata.renderedUserMessage),
    rounds: list(metadata.toolCallRounds).map((round) => readRound(fields(round), fields(metadata.toolCallResults))),
    summaries: list(summaries).map((summary) => readSummary(fields(summary))),
  };
}

/** Thinking is left out: Copilot does not send that of a finished turn again. */
function readRound(round: Fields, toolResults: Fields): Round {
  const id = text(round.id) ?? '';
  const response = text(round.response);
  const answer: Entry[] = response ? [{ kind: 'assistant', id: `${id}:text`, text: response }] : [];
  const results: Entry[] = [];
  for (const call of list(round.toolCalls).map(fields)) {
    const callId = text(call.id) ?? '';
    const tool = text(call.name) ?? 'tool';
    answer.push({ kind: 'call', id: `${id}:call:${callId}`, callId, tool, text: text(call.arguments) ?? '' });
    results.push({ kind: 'result', id: `${id}:result:${callId}`, callId, ...readToolResult(toolResults[callId]) });
  }
  return { id, answer, results, at: time(round.timestamp) };
}

function readSummary(summary: Fields): Summary {
  const usage = fields(summary.usage);
  const inBackground = summary.source === 'background';
  return {
    inBackground,
    roundId: text(summary.toolCallRoundId),
    text: text(summary.text) ?? '',
    promptTokens: inBackground ? amount(usage.prompt_tokens) : undefined,
    spentTokens: amount(usage.total_tokens),
    durationMs: amount(summary.durationMs),
  };
}

function readRendered(rendered: unknown): Content {
  const parts = list(rendered).map(fields);
  return {
    text: parts.map((part) => text(part.text) ?? '').join(''),
    images: parts.filter((part) => part.imageUrl).map((part) => imageSize(text(fields(part.imageUrl).url))),
  };
}

/** A part is text, an image, or a prompt-tsx tree whose leaves hold the text. */
function readToolResult(result: unknown): Content {
  const pieces: string[] = [];
  const images: ImageSize[] = [];
  const pending = list(fields(result).content).toReversed();
  while (pending.length > 0) {
    const node = fields(pending.pop());
    const leaf = text(node.text) ?? text(node.value);
    if (leaf !== undefined) pieces.push(node.lineBreakBefore && pieces.length > 0 ? `\n${leaf}` : leaf);
    else if (text(node.mimeType)?.startsWith('image/')) images.push(imageSize(text(node.data)));
    else if (node.value) pending.push(fields(node.value).node);
    else for (const child of list(node.children).toReversed()) pending.push(child);
  }
  return { text: pieces.join(''), images };
}
