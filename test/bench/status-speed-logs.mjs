import { closeSync, openSync, writeSync } from 'node:fs';

const COMPACTS_AT_TOKENS = 160_000;
const OVERHEAD_TOKENS = 20_000;
const ROUNDS_PER_TURN = 12;
const WORDS = 'const return value index thread anchor if else await import export = => ( ) { } ; "name" 0 1 42'.split(
  ' ',
);

/** Text like source code, the same for the same `seed`. */
export function filler(characters, seed = 0) {
  let text = '';
  for (let state = seed + 1; text.length < characters; ) {
    state = (Math.imul(state, 1103515245) + 12345) >>> 1;
    const word = WORDS[(state >> 8) % WORDS.length];
    text += state % 11 === 0 ? `${word}\n  ` : state % 7 === 0 ? `${word}Of${state % 997} ` : `${word} `;
  }
  return text.slice(0, characters);
}

const lines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

const FORMATS = {
  'claude-code': (cwd, id) => {
    let count = 0;
    let parentUuid = null;
    const row = (timestamp, content, after) => {
      const uuid = `${(++count).toString(16).padStart(8, '0')}${id.slice(8)}`;
      const head = { parentUuid, isSidechain: false, ...content };
      parentUuid = uuid;
      return { ...head, uuid, timestamp, ...after, userType: 'external', cwd, sessionId: id, version: '2.1.358' };
    };
    const user = (content) => ({ type: 'user', message: { role: 'user', content } });
    return {
      opening: () => [],
      prompt: (at, text) => [row(at, user(text))],
      round: (at, callId, tokens, result) => {
        const usage = {
          input_tokens: 3,
          cache_creation_input_tokens: 500,
          cache_read_input_tokens: tokens - 503,
          output_tokens: 90,
          cache_creation: { ephemeral_1h_input_tokens: 0, ephemeral_5m_input_tokens: 500 },
        };
        const reply = (block) => {
          const message = { model: 'claude-opus-4-6', id: `msg_${callId}`, role: 'assistant', content: [block] };
          return row(at, { message: { ...message, stop_reason: 'tool_use', usage }, type: 'assistant' });
        };
        return [
          reply({ type: 'text', text: 'Next I read the parser.' }),
          reply({ type: 'tool_use', id: callId, name: 'Bash', input: { command: `cat ${callId}.ts` } }),
          row(at, user([{ tool_use_id: callId, type: 'tool_result', content: result }]), {
            toolUseResult: { stdout: result },
          }),
        ];
      },
      answer: (at, input_tokens) => {
        const message = { model: 'claude-opus-4-6', id: `msg_${count}`, role: 'assistant', stop_reason: 'end_turn' };
        const said = { content: [{ type: 'text', text: 'Done.' }], usage: { input_tokens, output_tokens: 5 } };
        return [row(at, { message: { ...message, ...said }, type: 'assistant' })];
      },
      compaction: (at, preTokens, summary) => [
        row(at, {
          type: 'system',
          subtype: 'compact_boundary',
          compactMetadata: { trigger: 'auto', preTokens, postTokens: 900 },
        }),
        row(at, { ...user(summary), isCompactSummary: true }),
      ],
    };
  },

  codex: (cwd, id) => {
    const row = (timestamp, type, payload) => ({ timestamp, type, payload });
    const message = (text) => ({ type: 'message', role: 'user', content: [{ type: 'input_text', text }] });
    return {
      opening: (at) => [row(at, 'session_meta', { id, cwd })],
      prompt: (at, text) => [
        row(at, 'event_msg', { type: 'task_started' }),
        row(at, 'turn_context', { cwd, model: 'gpt-5.5' }),
        row(at, 'response_item', message(text)),
      ],
      round: (at, call_id, input_tokens, output) => {
        const info = { last_token_usage: { input_tokens, output_tokens: 90 }, model_context_window: 258_400 };
        return [
          row(at, 'response_item', { type: 'reasoning', summary: [], encrypted_content: 'A'.repeat(1000) }),
          row(at, 'response_item', {
            type: 'function_call',
            name: 'exec_command',
            arguments: '{"cmd":"cat a.ts"}',
            call_id,
          }),
          row(at, 'event_msg', { type: 'exec_command_end', call_id, aggregated_output: output }),
          row(at, 'response_item', { type: 'function_call_output', call_id, output }),
          row(at, 'event_msg', { type: 'token_count', info }),
        ];
      },
      answer: (at, input_tokens) => [
        row(at, 'response_item', { ...message('Done.'), role: 'assistant' }),
        row(at, 'event_msg', { type: 'token_count', info: { last_token_usage: { input_tokens, output_tokens: 5 } } }),
      ],
      compaction: (at, _, summary) => [
        row(at, 'compacted', { message: summary, replacement_history: [message(summary)] }),
      ],
    };
  },
};

/**
 * A made-up session without an end. Each call of `next` gives the lines of one tool round, after a prompt or a
 * compaction where one is due. `compactions` counts those. `answer` ends the turn, which leaves the session idle.
 */
export function endlessSession({
  agent = 'claude-code',
  cwd = '/project',
  resultCharacters = 2500,
  id = crypto.randomUUID(),
} = {}) {
  const format = FORMATS[agent](cwd, id);
  const results = Array.from({ length: 37 }, (_, seed) => filler(resultCharacters * (0.5 + seed / 36), seed));
  let round = 0;
  let tokens = OVERHEAD_TOKENS;
  const session = {
    compactions: 0,
    next(result = results[round % results.length]) {
      const at = new Date().toISOString();
      const rows = round === 0 ? format.opening(at) : [];
      if (tokens > COMPACTS_AT_TOKENS) {
        rows.push(...format.compaction(at, tokens, filler(3000)));
        tokens = OVERHEAD_TOKENS + 900;
        session.compactions++;
      }
      if (round % ROUNDS_PER_TURN === 0) rows.push(...format.prompt(at, `Go on with step ${round}.`));
      rows.push(...format.round(at, `call_${round++}`, tokens, result));
      tokens += 100 + Math.min(12_000, Math.round(result.length / 3));
      return lines(rows);
    },
    answer: () => lines(format.answer(new Date().toISOString(), tokens)),
  };
  return session;
}

/** Writes what `next` gives until the file has `bytes`. */
export function fillFile(file, bytes, next) {
  const fd = openSync(file, 'w');
  for (let written = 0; written < bytes; ) written += writeSync(fd, next());
  closeSync(fd);
}

/** Writes a log of at least `bytes`, and returns its session, whose `next` goes on from there. */
export function writeLargeLog(file, bytes, options) {
  const session = endlessSession(options);
  fillFile(file, bytes, session.next);
  return session;
}
