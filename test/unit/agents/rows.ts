/** Rows in the shapes that Claude Code and Codex write. Each Claude Code row gets a new uuid. */
const AT = '2027-01-04T12:00:00.000Z';
let rows = 0;

const row = (content, more = {}) => {
  const uuid = `row-${++rows}`;
  return {
    parentUuid: `row-${rows - 1}`,
    isSidechain: false,
    ...content,
    uuid,
    timestamp: AT,
    cwd: '/work/app',
    sessionId: 'session-1',
    ...more,
  };
};

export const claude = {
  user: (content, more) => row({ type: 'user', message: { role: 'user', content } }, more),
  result: (content, more) => claude.user([{ tool_use_id: 'call-1', type: 'tool_result', content }], more),
  attachment: (attachment, more) => row({ attachment, type: 'attachment' }, more),
  boundary: (compactMetadata) => row({ type: 'system', subtype: 'compact_boundary', compactMetadata }),
  reply(tokens, { model = 'claude-opus-4-6', id = `msg-${rows}`, text = 'Done.', usage, message, ...more } = {}) {
    const figures = { input_tokens: 0, cache_creation_input_tokens: 0, cache_read_input_tokens: tokens };
    const content = [{ type: 'text', text }];
    const head = { model, id, role: 'assistant', content, stop_reason: 'end_turn', ...message };
    return row({ message: { ...head, usage: { ...figures, output_tokens: 100, ...usage } }, type: 'assistant' }, more);
  },
};

const line = (type, payload) => ({ timestamp: AT, type, payload });
const message = (role, text) => ({ type: 'message', role, content: [{ type: 'input_text', text }] });

export const codex = {
  meta: (more) => line('session_meta', { id: 'thread-1', cwd: '/work/app', ...more }),
  event: (type, more) => line('event_msg', { type, ...more }),
  item: (payload) => line('response_item', payload),
  user: (text) => codex.item(message('user', text)),
  answer: (text = 'Done.') => codex.item(message('assistant', text)),
  call: () => codex.item({ type: 'function_call', name: 'shell', arguments: '{}', call_id: 'call-1' }),
  output: (output) => codex.item({ type: 'function_call_output', call_id: 'call-1', output }),
  turn: (text, model = 'gpt-5.5') => [codex.event('task_started'), line('turn_context', { model }), codex.user(text)],
  count: (input_tokens, usage, model_context_window = 258_400) =>
    codex.event('token_count', {
      info: { last_token_usage: { input_tokens, output_tokens: 100, ...usage }, model_context_window },
    }),
  compacted: (summary) => line('compacted', { message: summary, replacement_history: [message('user', summary)] }),
};
