import { type Message, sendEvents, sendJson, type Usage, type Wire } from './server';

interface WireMessage {
  role: Message['role'] | 'developer';
  content?: string | { text?: string }[] | null;
  reasoning_content?: string;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
}

interface Body {
  model: string;
  stream?: boolean;
  messages: WireMessage[];
  tools?: { function: { name: string; description?: string; parameters?: unknown } }[];
}

function parseMessage({ role, content, ...rest }: WireMessage): Message {
  return {
    role: role === 'developer' ? 'system' : role,
    text: Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? ''),
    reasoning: rest.reasoning_content,
    toolCalls: rest.tool_calls?.map(({ id, function: call }) => ({
      id,
      name: call.name,
      input: JSON.parse(call.arguments),
    })),
    toolCallId: rest.tool_call_id,
  };
}

function wireUsage({ promptTokens, completionTokens, cachedTokens }: Usage) {
  return {
    prompt_tokens: promptTokens,
    completion_tokens: completionTokens,
    total_tokens: promptTokens + completionTokens,
    prompt_tokens_details: { cached_tokens: cachedTokens },
  };
}

/** OpenAI's Chat Completions. */
export const chatCompletions: Wire = {
  path: /\/chat\/completions$/,

  parse(body) {
    const { model, messages, tools = [] } = body as Body;
    return {
      model,
      messages: messages.map(parseMessage),
      tools: tools.map(({ function: { name, description, parameters } }) => ({
        name,
        description,
        schema: parameters,
      })),
    };
  },

  answer(response, { text, reasoning, toolCalls, usage }, request) {
    const head = { id: `chatcmpl-${crypto.randomUUID()}`, created: 0, model: request.model };
    const finish_reason = toolCalls.length > 0 ? 'tool_calls' : 'stop';
    const calls = toolCalls.map(({ id, name, input }, index) => ({
      index,
      id,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    }));
    const reported = usage && wireUsage(usage);

    if (!(request.body as Body).stream) {
      const tool_calls = calls.length > 0 ? calls : undefined;
      const message = { role: 'assistant', content: text, reasoning_content: reasoning, tool_calls };
      const choices = [{ index: 0, message, finish_reason }];
      return sendJson(response, { ...head, object: 'chat.completion', choices, usage: reported });
    }

    const chunk = (fields: object) => ({ ...head, object: 'chat.completion.chunk', ...fields });
    const deltas = [
      { role: 'assistant', content: '' },
      // Copilot sends reasoning back only if it came with an id.
      ...(reasoning ? [{ reasoning_content: reasoning, cot_id: head.id }] : []),
      ...(text ? [{ content: text }] : []),
      ...calls.map((call) => ({ tool_calls: [call] })),
    ];
    sendEvents(response, [
      ...deltas.map((delta) => chunk({ choices: [{ index: 0, delta, finish_reason: null }] })),
      chunk({ choices: [{ index: 0, delta: {}, finish_reason }] }),
      ...(reported ? [chunk({ choices: [], usage: reported })] : []),
      '[DONE]',
    ]);
  },

  errorBody: ({ message, code }) => ({ error: { message, code, type: 'invalid_request_error' } }),
};
