/**
 * A scripted model on loopback. A `Wire` speaks one provider's format; everything else here is common to all.
 *
 *   const model = await startModelServer([chatCompletions], (request) =>
 *     request.round < 3 ? { toolCalls: [{ name: 'read_file', input: { filePath } }] } : { text: 'Done.' });
 *   model.requests.at(-1).usage.promptTokens;
 */
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { countPrompt, countText } from './tokens';

export interface ToolCall {
  id: string;
  name: string;
  input: unknown;
}

/** Each tool result is a message of its own, whatever the wire packs together. */
export interface Message {
  role: 'system' | 'user' | 'assistant' | 'tool';
  text: string;
  reasoning?: string;
  toolCalls?: ToolCall[];
  toolCallId?: string;
}

export interface Prompt {
  model: string;
  messages: Message[];
  tools: { name: string; description?: string; schema?: unknown }[];
}

/** `promptTokens` includes `cachedTokens`. */
export interface Usage {
  promptTokens: number;
  completionTokens: number;
  cachedTokens: number;
}

export interface Failure {
  status: number;
  message: string;
  code?: string;
}

export interface ModelRequest extends Prompt {
  path: string;
  /** The request as it came over the wire. */
  body: unknown;
  /** The counted size of the prompt, whatever is reported. */
  promptTokens: number;
  /** How many rounds of tool calls follow the last assistant message that made none: 0 on a turn's first call. */
  round: number;
  /** What was reported, once the request is answered. */
  usage?: Usage;
  error?: Failure;
}

export interface Reply {
  text?: string;
  reasoning?: string;
  toolCalls?: (Omit<ToolCall, 'id'> & { id?: string })[];
  error?: Failure;
  delayMs?: number;
  /** Replaces counted figures; `null` reports none. */
  usage?: Partial<Usage> | null;
}

/** To hold a request, return a promise and settle it later (`hold()` makes one). */
export type Script = (request: ModelRequest) => Reply | Promise<Reply>;

export interface Answer {
  text: string;
  reasoning?: string;
  toolCalls: ToolCall[];
  usage?: Usage;
}

export interface Wire {
  /** Matched against the path, without its query. */
  path: RegExp;
  parse(body: unknown): Prompt;
  answer(response: ServerResponse, answer: Answer, request: ModelRequest): void;
  errorBody(failure: Failure): unknown;
  /** A further reason for which this provider rejects a request. */
  refuse?(request: ModelRequest): Failure | undefined;
}

export interface ModelServer {
  /** `http://127.0.0.1:PORT` */
  url: string;
  requests: ModelRequest[];
  /** May be replaced at any time. */
  script: Script;
  /** By model id: larger prompts are refused, as a provider would. */
  maxPromptTokens: Record<string, number>;
  close(): Promise<void>;
}

/** A gate for a script: `await gate.wait()` in it; `await gate.reached`, then `gate.release()`, in the test. */
export function hold() {
  let arrive = () => {};
  let release = () => {};
  const reached = new Promise<void>((resolve) => (arrive = resolve));
  const released = new Promise<void>((resolve) => (release = resolve));
  const wait = () => {
    arrive();
    return released;
  };
  return { reached, release, wait };
}

/** Providers want every call answered directly after the message that made it, and no result without its call. */
function brokenToolPair(messages: Message[]) {
  let unanswered = new Set<string | undefined>();
  for (const message of messages) {
    if (message.role === 'tool') {
      if (!unanswered.delete(message.toolCallId)) return `The result of ${message.toolCallId} follows no such call.`;
    } else if (unanswered.size > 0) {
      break;
    } else {
      unanswered = new Set(message.toolCalls?.map((call) => call.id));
    }
  }
  return unanswered.size > 0 ? `No result follows the call ${[...unanswered].join(', ')}.` : undefined;
}

function refusal({ messages, promptTokens }: ModelRequest, limit = Number.POSITIVE_INFINITY): Failure | undefined {
  if (promptTokens > limit) {
    const message = `prompt is too long: ${promptTokens} tokens > ${limit} maximum`;
    return { status: 400, code: 'context_length_exceeded', message };
  }
  const message = brokenToolPair(messages);
  return message ? { status: 400, code: 'broken_tool_pair', message } : undefined;
}

function roundOf(messages: Message[]) {
  const answers = messages.filter((message) => message.role === 'assistant');
  return answers.length - 1 - answers.findLastIndex((message) => !message.toolCalls?.length);
}

/** Writes server-sent events and ends the response. A string is sent as it is; `name` gives an event's name. */
export function sendEvents<T>(response: ServerResponse, events: T[], name?: (event: T) => string) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of events) {
    if (name) response.write(`event: ${name(event)}\n`);
    response.write(`data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`);
  }
  response.end();
}

export function sendJson(response: ServerResponse, body: unknown, status = 200) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

export async function startModelServer(wires: Wire[], script: Script = () => ({ text: 'Done.' })) {
  let callCount = 0;

  function complete(reply: Reply, request: ModelRequest): Answer {
    const { text = '', reasoning } = reply;
    const toolCalls = (reply.toolCalls ?? []).map((call) => ({ id: `call_${++callCount}`, ...call }));
    const said = [reasoning, text, ...toolCalls.map((call) => call.name + JSON.stringify(call.input))].join('');
    const counted = { promptTokens: request.promptTokens, completionTokens: countText(said), cachedTokens: 0 };
    return { text, reasoning, toolCalls, usage: reply.usage === null ? undefined : { ...counted, ...reply.usage } };
  }

  async function handle(incoming: IncomingMessage, response: ServerResponse) {
    const path = new URL(incoming.url ?? '/', model.url).pathname;
    const wire = incoming.method === 'POST' && wires.find((candidate) => candidate.path.test(path));
    if (!wire) return sendJson(response, { error: { message: `No such endpoint: ${path}` } }, 404);

    const body = await json(incoming);
    const prompt = wire.parse(body);
    const request: ModelRequest = {
      ...prompt,
      path,
      body,
      promptTokens: countPrompt(prompt),
      round: roundOf(prompt.messages),
    };
    model.requests.push(request);

    const error = refusal(request, model.maxPromptTokens[request.model]) ?? wire.refuse?.(request);
    const reply: Reply = error ? { error } : await model.script(request);
    if (reply.delayMs) await delay(reply.delayMs);
    request.error = reply.error;
    if (reply.error) return sendJson(response, wire.errorBody(reply.error), reply.error.status);
    const answer = complete(reply, request);
    request.usage = answer.usage;
    wire.answer(response, answer, request);
  }

  const server = createServer((incoming, response) => {
    handle(incoming, response).catch((error) => {
      console.error('The scripted model failed:', error);
      response.destroy();
    });
  });
  // As a proxy it refuses every tunnel. Left without an answer, Copilot would wait for minutes.
  server.on('connect', (_, socket) => socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n'));
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const model: ModelServer = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [],
    script,
    maxPromptTokens: {},
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
  return model;
}
