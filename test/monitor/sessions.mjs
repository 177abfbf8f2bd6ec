import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';

function appender(file) {
  mkdirSync(path.dirname(file), { recursive: true });
  return (...rows) => appendFileSync(file, rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
}

/** Writes a session row by row where Claude Code would. With `parent` it is a sub-agent of that session. */
export function claudeSession({ home, cwd, id = randomUUID(), model = 'claude-opus-4-6', parent }) {
  const project = path.join(home, '.claude/projects', cwd.replace(/[^A-Za-z0-9]/g, '-'));
  const file = parent
    ? path.join(project, parent.id, `subagents/agent-${id}.jsonl`)
    : path.join(project, `${id}.jsonl`);
  const append = appender(file);
  let last = null;
  const row = (type, fields) => {
    const parentUuid = last;
    last = randomUUID();
    const origin = parent ? { sessionId: parent.id, agentId: id } : { sessionId: id };
    const timestamp = new Date().toISOString();
    return {
      parentUuid,
      isSidechain: Boolean(parent),
      type,
      uuid: last,
      cwd,
      version: '2.1.358',
      timestamp,
      ...origin,
      ...fields,
    };
  };
  const user = (content) => row('user', { message: { role: 'user', content } });
  const reply = (promptTokens, block) => {
    const usage = { input_tokens: promptTokens, output_tokens: 100 };
    const message = { id: `msg_${last}`, role: 'assistant', model, content: [block], stop_reason: 'end_turn', usage };
    return row('assistant', { message });
  };
  return {
    id,
    file,
    key: `claude-code:${id}`,
    /** A prompt and its answer. The reading is then `promptTokens` and the 100 of the answer. */
    turn(promptTokens, prompt = 'Go on') {
      append(user(prompt), reply(promptTokens, { type: 'text', text: 'Done.' }));
    },
    round(promptTokens, output = 'ok', name = 'Bash', input = { command: 'make' }) {
      const callId = `toolu_${last}`;
      const call = reply(promptTokens, { type: 'tool_use', id: callId, name, input });
      append(call, user([{ type: 'tool_result', tool_use_id: callId, content: output }]));
    },
    compact(preTokens, summary = 'The work so far.', trigger = 'auto') {
      const compactMetadata = { trigger, preTokens };
      const boundary = row('system', { subtype: 'compact_boundary', parentUuid: null, compactMetadata });
      append(boundary, { ...user(summary), isCompactSummary: true });
    },
  };
}

export function codexSession({ home, cwd, id = randomUUID(), day = '2027/01/04' }) {
  const file = path.join(home, '.codex/sessions', day, `rollout-${day.replaceAll('/', '-')}T10-00-00-${id}.jsonl`);
  const append = appender(file);
  const row = (type, payload) => ({ timestamp: new Date().toISOString(), type, payload });
  const message = (role, type, text) => row('response_item', { type: 'message', role, content: [{ type, text }] });
  const instructions = { text: 'You are a coding agent. '.repeat(800) };
  append(
    row('session_meta', {
      id,
      cwd,
      originator: 'codex_cli_rs',
      cli_version: '0.177.4',
      base_instructions: instructions,
    }),
  );
  return {
    id,
    file,
    key: `codex:${id}`,
    turn(promptTokens) {
      const usage = { input_tokens: promptTokens, output_tokens: 100, total_tokens: promptTokens + 100 };
      const info = { last_token_usage: usage, total_token_usage: usage, model_context_window: 258_400 };
      append(
        row('turn_context', { cwd, model: 'gpt-5.5' }),
        message('user', 'input_text', 'Go on'),
        message('assistant', 'output_text', 'Done.'),
        row('event_msg', { type: 'token_count', info }),
      );
    },
  };
}

const BUILD_OUTPUT = Array.from(
  { length: 120 },
  (_, i) => `src/module${i}.ts:${i * 7}:5 warning: value is never read\n`,
).join('');

/** Returns a function that appends one tool round of 6 kB, compacting when the context is full, and gives its prompt size. */
export function working(session, tokens = 20_000) {
  session.turn(tokens);
  return () => {
    tokens += 2000;
    if (tokens > 167_000) {
      session.compact(tokens);
      tokens = 25_000;
    }
    session.round(tokens, BUILD_OUTPUT);
    return tokens;
  };
}
