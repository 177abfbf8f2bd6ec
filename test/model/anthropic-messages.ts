import { createHash } from 'node:crypto';
import { type Answer, type Message, sendEvents, sendJson, type Wire } from './server';

interface Block {
  type: string;
  text?: string;
  thinking?: string;
  signature?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  content?: Content;
}

type Content = string | Block[];

interface WireMessage {
  role: 'user' | 'assistant' | 'system';
  content: Content;
}

interface Body {
  model: string;
  stream?: boolean;
  system?: Content;
  messages: WireMessage[];
  tools?: { name: string; description?: string; input_schema?: unknown }[];
}

const blocksOf = (content: Content = []): Block[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;

const textOf = (content?: Content) =>
  blocksOf(content)
    .flatMap((block) => block.text ?? [])
    .join('\n');

function parseMessage({ role, content }: WireMessage): Message[] {
  const ofType = (type: string) => blocksOf(content).filter((block) => block.type === type);
  const text = textOf(content);
  if (role === 'assistant') {
    const reasoning = ofType('thinking').map((block) => block.thinking);
    const toolCalls = ofType('tool_use').map(({ id, name, input }) => ({ id, name, input }));
    return [{ role, text, reasoning: reasoning.join('') || undefined, toolCalls }];
  }
  const results = ofType('tool_result').map(
    (block): Message => ({ role: 'tool', text: textOf(block.content), toolCallId: block.tool_use_id }),
  );
  return text || results.length === 0 ? [...results, { role, text }] : results;
}

function parse(body: unknown) {
  const { model, system, messages, tools = [] } = body as Body;
  const opening: Message[] = system ? [{ role: 'system', text: textOf(system) }] : [];
  return {
    model,
    messages: [...opening, ...messages.flatMap(parseMessage)],
    tools: tools.map(({ name, description, input_schema }) => ({ name, description, schema: input_schema })),
  };
}

/** Binds a thought to the messages before it. Earlier thinking is left out, because the API lets a client drop it. */
function sign(thinking: string | undefined, earlier: WireMessage[]) {
  const history = earlier.flatMap(parseMessage).map(({ reasoning: _, ...message }) => message);
  return createHash('sha256')
    .update(JSON.stringify([history, thinking]))
    .digest('base64');
}

/** Each block of an answer, as it starts and as its deltas fill it. */
function answerBlocks({ text, reasoning, toolCalls }: Answer, { messages }: Body) {
  const signature = reasoning && sign(reasoning, messages);
  const thought = {
    whole: { type: 'thinking', thinking: reasoning, signature },
    empty: { thinking: '', signature: '' },
    deltas: [
      { type: 'thinking_delta', thinking: reasoning },
      { type: 'signature_delta', signature },
    ],
  };
  const said = { whole: { type: 'text', text }, empty: { text: '' }, deltas: [{ type: 'text_delta', text }] };
  const calls = toolCalls.map((call) => ({
    whole: { type: 'tool_use', ...call },
    empty: { input: {} },
    deltas: [{ type: 'input_json_delta', partial_json: JSON.stringify(call.input) }],
  }));
  return [...(reasoning ? [thought] : []), ...(text ? [said] : []), ...calls];
}

/** Anthropic's Messages. Thinking is signed, and refused once anything before it has been edited. */
export const anthropicMessages: Wire = {
  path: /\/messages$/,
  parse,

  refuse({ body }) {
    const { messages } = body as Body;
    for (const [at, { content }] of messages.entries()) {
      const index = blocksOf(content).findIndex(
        ({ type, thinking, signature }) => type === 'thinking' && signature !== sign(thinking, messages.slice(0, at)),
      );
      const message = `messages.${at}.content.${index}: Invalid \`signature\` in \`thinking\` block`;
      if (index >= 0) return { status: 400, code: 'edited_thinking', message };
    }
    return undefined;
  },

  answer(response, answer, request) {
    const body = request.body as Body;
    const blocks = answerBlocks(answer, body);
    const { promptTokens = 0, cachedTokens = 0, completionTokens = 0 } = answer.usage ?? {};
    const usage = {
      input_tokens: promptTokens - cachedTokens,
      cache_read_input_tokens: cachedTokens,
      cache_creation_input_tokens: 0,
      output_tokens: completionTokens,
    };
    const head = { id: `msg_${crypto.randomUUID()}`, type: 'message', role: 'assistant', model: request.model };
    const stop = { stop_reason: answer.toolCalls.length > 0 ? 'tool_use' : 'end_turn', stop_sequence: null };
    if (!body.stream) return sendJson(response, { ...head, ...stop, content: blocks.map(({ whole }) => whole), usage });

    const events = [
      { type: 'message_start', message: { ...head, content: [], usage: { ...usage, output_tokens: 1 } } },
      ...blocks.flatMap(({ whole, empty, deltas }, index) => [
        { type: 'content_block_start', index, content_block: { ...whole, ...empty } },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: stop, usage },
      { type: 'message_stop' },
    ];
    sendEvents(response, events, (event) => event.type);
  },

  errorBody: ({ message }) => ({ type: 'error', error: { type: 'invalid_request_error', message } }),
};
