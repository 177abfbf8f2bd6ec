import { readFileSync } from 'node:fs';

/** What other tools show. Each takes the previous call's usage, and the text that joined the context since. */
export const METHODS = {
  'last reported prompt': ({ prompt }) => prompt,
  'anchored, 4 characters a token': ({ prompt, output }, tail) => prompt + output + tail.length / 4,
  'anchored, 0.3 or 0.6 a character': ({ prompt, output }, tail) =>
    prompt + output + 0.3 * tail.length + 0.3 * tail.replace(/[\0-\x7f]/g, '').length,
};

/**
 * Each agent's calls as `{ prompt, output, tail }`, where `tail` is the user's and the tools' text after the call.
 * This shares no code with Manometer's readers, so it also checks the prompts that they report.
 */
export const PLAIN_READERS = {
  'claude-code': (file) => {
    const calls = new Map();
    const seen = new Set();
    let call;
    let isSidechain;
    for (const { uuid, type, message, ...row } of rowsOf(file)) {
      if (!message || seen.has(uuid)) continue;
      seen.add(uuid);
      isSidechain ??= Boolean(row.agentId);
      if (Boolean(row.isSidechain) !== isSidechain) continue;
      if (type === 'user' && call) call.tail += textOf(message.content);
      const usage = message.usage?.iterations?.findLast((step) => step.type === 'message') ?? message.usage ?? {};
      const prompt =
        usage.input_tokens + (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0);
      if (!prompt) continue;
      call = Object.assign(calls.get(message.id) ?? { prompt, tail: '' }, { output: usage.output_tokens });
      calls.set(message.id, call);
    }
    return [...calls.values()];
  },

  codex: (file) => {
    const calls = [];
    // The text since the model's last item, and the text that came before that item's call.
    let since = '';
    let before = '';
    let marksTurns = false;
    for (const { type, payload } of rowsOf(file)) {
      marksTurns ||= payload?.type === 'task_started';
      const usage = payload?.info?.last_token_usage;
      const last = calls.at(-1);
      if (usage?.input_tokens && (usage.input_tokens !== last?.prompt || usage.output_tokens !== last.output)) {
        // Early versions report a call before its items.
        if (!marksTurns && !before) [before, since] = [since, ''];
        if (last) last.tail = before;
        calls.push({ prompt: usage.input_tokens, output: usage.output_tokens, tail: '' });
        before = '';
      } else if (type === 'response_item') {
        if (payload.type.endsWith('_output') || (payload.role ?? 'assistant') !== 'assistant') {
          since += textOf(payload.output ?? payload.content);
        } else [before, since] = [before + since, ''];
      }
    }
    return calls;
  },

  'gemini-cli': (file) => {
    const rows = file.endsWith('.json') ? JSON.parse(readFileSync(file, 'utf8')).messages : rowsOf(file);
    const calls = [];
    for (const { type, tokens, content, toolCalls = [] } of new Map(rows.map((row) => [row.id, row])).values()) {
      if (type === 'user' && calls.length > 0) calls.at(-1).tail += textOf(content);
      if (!tokens?.input) continue;
      const tail = toolCalls.map(({ result }) => JSON.stringify(result) ?? '').join('');
      calls.push({ prompt: tokens.input, output: tokens.output, tail });
    }
    return calls;
  },
};

export function rowsOf(file) {
  return readFileSync(file, 'utf8')
    .split('\n')
    .flatMap((line) => {
      try {
        return [JSON.parse(line) ?? {}];
      } catch {
        return [];
      }
    });
}

function textOf(content) {
  if (typeof content === 'string') return content;
  return Array.isArray(content) ? content.map((block) => block.text ?? textOf(block.content)).join('') : '';
}
