import type { Summarize } from '../engine/layers/contract';
import { createSizer } from '../engine/sizing';
import { causeOf } from '../errors';
import { readBlocks } from './blocks';
import type { Chats } from './chats';
import type { Environment } from './environment';
import type { ManagedModel } from './models';
import { type HostMessage, type PartFactory, ROLE } from './parts';
import { isOverflow, Reply } from './reply';
import { buildRequest, markForCache, type OutgoingMessage } from './request';
import type { Prepared } from './session';

/** The model behind a managed one. */
export interface Upstream<Part> {
  readonly make: PartFactory<Part>;
  /** A `summary` goes without the request's tools and options. */
  send(messages: OutgoingMessage<Part>[], purpose: 'request' | 'summary'): Promise<AsyncIterable<Part>>;
}

export interface HostRequest<Part> {
  readonly model: ManagedModel;
  /** Absent for a side request. */
  readonly chatId: string | undefined;
  readonly messages: readonly HostMessage<Part>[];
  readonly tools: readonly { readonly name: string }[];
  readonly signal: AbortSignal;
  report(part: Part): void;
}

/** Tool definitions are mostly prose, which has fewer tokens for its length than the code that the sizer expects. */
const TOOL_DENSITY = 0.78;

/** Takes one request of the host up the ladder and to the model, and streams the answer back. */
export async function forward<Part>(
  { model, chatId, messages, tools, signal, report }: HostRequest<Part>,
  upstream: Upstream<Part>,
  chats: Chats,
  { log }: Pick<Environment, 'log'>,
): Promise<void> {
  const blocks = readBlocks(messages);
  const toolTokens = Math.round(
    TOOL_DENSITY * createSizer(model.id)({ kind: 'system', id: '', text: JSON.stringify(tools) }),
  );
  const toolNames = tools.map(({ name }) => name);
  const logCancelled = (): void => log('info', `${model.id}: the request was cancelled`);

  const send = async (prepared: Prepared, mayRetry: boolean): Promise<void> => {
    if (signal.aborted) return logCancelled();
    const outgoing = buildRequest(prepared.outcome.request, blocks, upstream.make);
    if (model.vendor === 'anthropic') markForCache(outgoing, upstream.make);
    const reply = new Reply();
    try {
      for await (const part of await upstream.send(outgoing, 'request')) {
        report(part);
        reply.add(part);
      }
    } catch (error) {
      if (signal.aborted) return logCancelled();
      const isTooLarge = isOverflow(error);
      log('warn', `${model.id} ${isTooLarge ? 'refused a request as too large' : 'failed to answer'}`);
      const smaller = isTooLarge && mayRetry && !reply.hasBegun ? await prepared.shrink() : undefined;
      if (smaller) return send(smaller, false);
      throw error;
    }
    if (signal.aborted) return logCancelled();
    // The user has the answer, and the host sends all of it again with the next request.
    await prepared.finish(reply).catch((error: unknown) => log('warn', `Cannot store an answer: ${causeOf(error)}`));
  };
  const summarize = summarizer(upstream);
  await send(await chats.prepare(chatId, toolNames, { model, blocks, toolTokens, summarize, signal }), true);
}

export function summarizer<Part>({ make, send }: Upstream<Part>): Summarize {
  return async ({ prompt }) => {
    const reply = new Reply();
    for await (const part of await send([{ role: ROLE.user, content: [make.text(prompt)] }], 'summary'))
      reply.add(part);
    return { text: reply.text, spentTokens: reply.promptTokens && reply.promptTokens + (reply.outputTokens ?? 0) };
  };
}
