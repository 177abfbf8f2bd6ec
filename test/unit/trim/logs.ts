import { crc32, deflateSync } from 'node:zlib';

function chunk(type, data) {
  const body = Buffer.concat([Buffer.from(type), data]);
  const word = (value) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
  return Buffer.concat([word(data.length), body, word(crc32(body))]);
}

/** A black picture of 640 by 480 pixels. */
export const PNG = Buffer.concat([
  Buffer.from('89504e470d0a1a0a', 'hex'),
  chunk('IHDR', Buffer.from('00000280000001e00800000000', 'hex')),
  chunk('IDAT', deflateSync(Buffer.alloc(641 * 480))),
  chunk('IEND', Buffer.alloc(0)),
]);

export const CWD = '/work/shop';
export const ID = '0a0a0a0a-1111-4111-8111-111111111111';
const ROUND_TOKENS = 2000;

/** About 2,000 tokens that no other output has. */
export const output = (name) =>
  Array.from({ length: 200 }, (_, line) => `${name} line ${line} of the build log, é`).join('\n');

/** Builds the rows of a Claude Code log. A row's `uuid` says what it is: `think-3`, `call-3`, `result-3`. */
export function claudeLog({ cwd = CWD } = {}) {
  const rows = [];
  let [last, count, promptTokens, output_tokens] = [null, 0, 15_000, 0];
  const add = (uuid, type, rest) => {
    rows.push({ parentUuid: last, isSidechain: false, type, uuid, sessionId: ID, cwd, version: '2.1.358', ...rest });
    last = uuid;
  };
  const reply = (uuid, block) => {
    const usage = { input_tokens: promptTokens, output_tokens };
    const message = { id: `msg_${count}`, role: 'assistant', model: 'claude-opus-4-6', stop_reason: 'tool_use', usage };
    add(uuid, 'assistant', { message: { ...message, content: [block] } });
  };
  const log = {
    rows,
    add,
    user(content, rest = {}) {
      add(`user-${content}`, 'user', { message: { role: 'user', content }, ...rest });
      return log;
    },
    round({ name = 'Bash', input = { command: 'make' }, id = `toolu_${count + 1}`, content = undefined } = {}) {
      count++;
      output_tokens = 'content' in input ? ROUND_TOKENS : 100;
      reply(`think-${count}`, { type: 'thinking', thinking: `Thought ${count}`, signature: 'signed' });
      reply(`call-${count}`, { type: 'tool_use', id, name, input });
      const result = { type: 'tool_result', tool_use_id: id, content: content ?? output(`out${count}`) };
      add(`result-${count}`, 'user', { message: { role: 'user', content: [result] }, toolUseResult: result.content });
      promptTokens += ROUND_TOKENS + output_tokens;
      return log;
    },
    rounds(times) {
      for (let i = 0; i < times; i++) log.round();
      return log;
    },
    compact(compactMetadata) {
      const metadata = { trigger: 'auto', preTokens: promptTokens, ...compactMetadata };
      add('boundary', 'system', {
        subtype: 'compact_boundary',
        parentUuid: null,
        logicalParentUuid: last,
        compactMetadata: metadata,
      });
      promptTokens = 18_000;
      return log.user('summary', { isCompactSummary: true });
    },
  };
  return log.user('Fix the build');
}

/** Builds the rows of a Codex rollout, as versions without ordinals wrote them. */
export function codexLog(meta = {}) {
  const rows = [];
  let [count, promptTokens] = [0, 9000];
  const add = (type, payload) => rows.push({ timestamp: '2027-01-04T10:00:00.000Z', type, payload });
  const log = {
    rows,
    add,
    round({
      call = { type: 'function_call', name: 'exec_command', arguments: '{"cmd":"make"}' },
      content = undefined,
    } = {}) {
      const call_id = `call_${++count}`;
      add('response_item', { type: 'reasoning', summary: [], encrypted_content: `sealed${count}` });
      add('response_item', { ...call, call_id });
      const output_tokens = call.input ? ROUND_TOKENS : 40;
      const info = {
        last_token_usage: { input_tokens: promptTokens, output_tokens },
        model_context_window: 258_400,
      };
      add('event_msg', { type: 'token_count', info });
      add('response_item', { type: `${call.type}_output`, call_id, output: content ?? output(`out${count}`) });
      promptTokens += ROUND_TOKENS + output_tokens;
      return log;
    },
    rounds(times) {
      for (let i = 0; i < times; i++) log.round();
      return log;
    },
  };
  add('session_meta', { id: ID, cwd: CWD, originator: 'codex_cli_rs', cli_version: '0.120.0', ...meta });
  add('turn_context', { cwd: CWD, model: 'gpt-5.5' });
  add('response_item', { type: 'message', role: 'user', content: [{ type: 'input_text', text: 'Fix the build' }] });
  add('event_msg', { type: 'user_message', message: 'Fix the build' });
  return log;
}
