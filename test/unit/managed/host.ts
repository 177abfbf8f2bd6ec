/** Plays Copilot and a model against the part of managed sessions that needs no editor. Parts are plain objects. */
import path from 'node:path';
import { DEFAULT_SETTINGS } from '../../../src/engine/settings';
import { keyOf } from '../../../src/managed/address';
import { Chats } from '../../../src/managed/chats';
import { forward } from '../../../src/managed/forward';

export const MODEL = {
  vendor: 'custom',
  id: 'scripted',
  name: 'Scripted',
  family: 'scripted',
  version: '1',
  toolCalling: true,
  imageInput: true,
  contextWindow: 64_000,
  maxOutput: 4000,
};

export const make = {
  text: (value) => ({ value }),
  call: (callId, name, input) => ({ callId, name, input }),
  result: (callId, content) => ({ callId, content }),
  data: (data) => data,
};
export const thinking = (value, metadata = {}) => ({ value, id: '', metadata });
export const usage = (tokens) => ({
  mimeType: 'usage',
  data: Buffer.from(JSON.stringify({ prompt_tokens: tokens, completion_tokens: 5 })),
});

export const system = (text = 'You are an agent.') => ({ role: 3, content: [make.text(text)] });
export const user = (words, context = '<context>\nToday.\n</context>\n') => ({
  role: 1,
  content: [make.text(`${context}<userRequest>\n${words}\n</userRequest>\n`)],
});
export const assistant = (...content) => ({ role: 2, content });
export const fileText = (n) => `file ${n}: ${'let value = 1;\n'.repeat(240)}`;
export const round = (n, ...before) => [
  assistant(...before, make.call(`call_${n}`, 'read_file', { filePath: `f${n}.ts` })),
  { role: 1, content: [make.result(`call_${n}`, [make.text(fileText(n))])] },
];
export const history = (rounds) => [
  system(),
  user('Keep the rule.'),
  ...Array.from({ length: rounds }, (_, n) => round(n)).flat(),
];

/** One window of the editor, on the storage in `dir`. */
export function openWindow(dir, settings = DEFAULT_SETTINGS) {
  const logged = [];
  const environment = {
    workspaceStorage: dir,
    globalStorage: dir,
    chatFolders: [path.join(dir, 'chatSessions')],
    settings: () => settings,
    log: (_level, message) => logged.push(message),
    warn: (message) => logged.push(message),
    changed: () => {},
  };
  const chats = new Chats(environment);
  const byLength = (messages) => [make.text('Done.'), usage(Math.round(JSON.stringify(messages).length / 3.8))];
  return {
    chats,
    logged,
    session: (chatId = 'chat') => chats.get(keyOf({ chatId, scope: '' })),
    /** Resolves to the messages that the model got last. `answer` gives its parts. */
    async send(messages, { answer = byLength, signal = new AbortController().signal, ...request } = {}) {
      let sent: unknown;
      async function* stream(parts) {
        yield* await parts;
      }
      const send = async (outgoing, purpose) => {
        sent = outgoing;
        return stream(answer(outgoing, purpose));
      };
      const defaults = { model: MODEL, chatId: 'chat', tools: [], report: () => {} };
      await forward({ ...defaults, messages, signal, ...request }, { make, send }, chats, environment);
      return sent;
    },
  };
}
