import { type Answer, type Message, sendEvents, type Usage, type Wire } from './server';

type Content = string | { text?: string }[];

interface Item {
  type?: string;
  role?: Message['role'] | 'developer';
  content?: Content;
  summary?: Content;
  output?: Content;
  call_id?: string;
  name?: string;
  arguments?: string;
  input?: string;
  tools?: Tool[];
}

interface Tool {
  type: string;
  name?: string;
  description?: string;
  parameters?: unknown;
  tools?: Tool[];
}

interface Body {
  model: string;
  instructions?: string;
  input: Item[];
  tools?: Tool[];
}

const textOf = (content: Content = '') =>
  typeof content === 'string' ? content : content.flatMap((part) => part.text ?? []).join('\n');

function parseItem({ type = 'message', role, call_id, ...item }: Item): Message[] {
  if (type === 'message') return [{ role: role === 'developer' ? 'system' : role, text: textOf(item.content) }];
  if (type === 'reasoning') return [{ role: 'assistant', text: '', reasoning: textOf(item.summary) }];
  if (type.endsWith('_call_output')) return [{ role: 'tool', text: textOf(item.output), toolCallId: call_id }];
  if (!type.endsWith('_call')) return [];
  const input = item.arguments === undefined ? item.input : JSON.parse(item.arguments);
  return [{ role: 'assistant', text: '', toolCalls: [{ id: call_id, name: item.name, input }] }];
}

/** The wire lists the parts of one answer as separate items. */
function joinAnswers(parts: Message[]) {
  const messages: Message[] = [];
  for (const part of parts) {
    const last = messages.at(-1);
    if (part.role === 'assistant' && last?.role === 'assistant') {
      last.text += part.text;
      last.reasoning = (last.reasoning ?? '') + (part.reasoning ?? '') || undefined;
      last.toolCalls = [...(last.toolCalls ?? []), ...(part.toolCalls ?? [])];
    } else {
      messages.push(part);
    }
  }
  return messages;
}

function parseTool({ type, name = type, description, parameters, tools }: Tool) {
  return tools?.flatMap(parseTool) ?? [{ name, description, schema: parameters }];
}

function outputItems({ text, reasoning, toolCalls }: Answer) {
  const id = (prefix: string) => `${prefix}_${crypto.randomUUID()}`;
  const summary = [{ type: 'summary_text', text: reasoning }];
  const content = [{ type: 'output_text', text, annotations: [] }];
  return [
    ...(reasoning ? [{ type: 'reasoning', id: id('rs'), summary }] : []),
    ...(text ? [{ type: 'message', id: id('msg'), role: 'assistant', content }] : []),
    ...toolCalls.map(({ id: call_id, name, input }) =>
      typeof input === 'string'
        ? { type: 'custom_tool_call', id: id('ctc'), call_id, name, input }
        : { type: 'function_call', id: id('fc'), call_id, name, arguments: JSON.stringify(input) },
    ),
  ];
}

function wireUsage({ promptTokens, completionTokens, cachedTokens }: Usage) {
  return {
    input_tokens: promptTokens,
    input_tokens_details: { cached_tokens: cachedTokens },
    output_tokens: completionTokens,
    output_tokens_details: { reasoning_tokens: 0 },
    total_tokens: promptTokens + completionTokens,
  };
}

/** OpenAI's Responses, streamed. A scripted call whose input is a string goes to a free-form tool. */
export const openaiResponses: Wire = {
  path: /\/responses$/,

  parse(body) {
    const { model, instructions, input, tools = [] } = body as Body;
    const opening: Message[] = instructions ? [{ role: 'system', text: instructions }] : [];
    return {
      model,
      messages: [...opening, ...joinAnswers(input.flatMap(parseItem))],
      tools: [...tools, ...input.flatMap((item) => item.tools ?? [])].flatMap(parseTool),
    };
  },

  answer(response, answer, { model }) {
    const head = { id: `resp_${crypto.randomUUID()}`, object: 'response', model };
    const output = outputItems(answer);
    const usage = answer.usage && wireUsage(answer.usage);
    const events = [
      { type: 'response.created', response: head },
      ...output.map((item, output_index) => ({ type: 'response.output_item.done', output_index, item })),
      { type: 'response.completed', response: { ...head, status: 'completed', output, usage } },
    ];
    sendEvents(response, events, (event) => event.type);
  },

  errorBody: ({ message, code }) => ({ error: { message, code, type: 'invalid_request_error' } }),
};
