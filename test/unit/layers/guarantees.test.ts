import fc from 'fast-check';
import { expect, test } from 'vitest';
import { evictNow, runLadder, summarizeNow, undoLast } from '../../../src/engine/layers/run';
import { isFromModel } from '../../../src/engine/thread';
import { Chat, CLAUDE, GPT, RULE, startsWith } from './chat';

/** Sizes are in thousandths of the input limit. */
const share = (most) => fc.integer({ min: 0, max: most });
const round = (most) =>
  fc.record({
    do: fc.constant('round'),
    results: fc.array(share(most), { maxLength: 3 }),
    prose: share(40),
    thinking: share(15),
    written: fc.oneof(fc.constant(0), share(20)),
    tool: fc.constantFrom('read_file', 'create_file', 'memory'),
    path: fc.constantFrom('', '', 'a.ts'),
    skew: fc.constantFrom(0.8, 1, 1, 1.3),
  });
const plain = (...names) => fc.record({ do: fc.constantFrom(...names), n: share(999) });
const action = fc.oneof(
  { weight: 30, arbitrary: round(50) },
  { weight: 1, arbitrary: round(1500) },
  { weight: 4, arbitrary: plain('turn') },
  { weight: 3, arbitrary: plain('rewind', 'rerender', 'reload', 'pin', 'evict', 'summarize', 'undo', 'fail') },
  { weight: 1, arbitrary: plain('hostSummary', 'rewind') },
);
const session = fc.record({
  window: fc.constantFrom(48_000, 64_000, 128_000),
  model: fc.constantFrom(CLAUDE, GPT),
  layer1Enabled: fc.constantFrom(true, true, true, false),
  actions: fc.array(action, { minLength: 40, maxLength: 90 }),
});

/** What the user and the host do between two requests. Returns true where the request may change before its end. */
const ACTIONS = {
  round(chat, { results, prose, thinking, written, ...shape }) {
    const tokens = (n) => (n * chat.limit) / 1000;
    const sizes = { prose: tokens(prose), thinking: tokens(thinking), written: tokens(written) };
    chat.round({ ...shape, ...sizes, results: results.map(tokens) });
    if (results.length === 0) chat.add('user', chat.text(20));
  },
  turn(chat, { n }) {
    chat.round({ results: [], prose: 30 });
    chat.add('injected', chat.text(40));
    chat.add('user', chat.text((n * chat.limit) / 15_000));
  },
  rewind(chat, { n }) {
    const answers = chat.entries.flatMap((entry, i) =>
      isFromModel(entry) && !isFromModel(chat.entries[i - 1]) ? [i] : [],
    );
    chat.entries = chat.entries.slice(0, answers.at(-1 - (n % 12)));
    if (n % 2) chat.add('user', chat.text(20));
    return true;
  },
  rerender(chat, { n }) {
    const system = { kind: 'system', id: `system${n}`, text: chat.text(1000 + n / 5) };
    chat.entries = [system, ...chat.entries.slice(1).filter(({ kind }) => kind !== 'thinking')];
    return true;
  },
  hostSummary(chat) {
    chat.entries = chat.entries.slice(0, 2);
    chat.add('summary', chat.text(300));
    return true;
  },
  reload: (chat) => chat.reload(),
  fail(chat, { n }) {
    chat.summary = async () => ({ text: n % 2 ? '' : 'Goal: go on.' });
  },
  pin(chat, { n }) {
    chat.pins = [...chat.pins, `Pin ${n}: keep\n  this.`];
    return true;
  },
  evict: (chat) => chat.keep(evictNow(chat.inputs())),
  summarize: async (chat) => chat.keep(await summarizeNow(chat.inputs())),
  undo: (chat) => chat.keep(undoLast(chat.inputs())),
};

function check(isTrue, guarantee, { calls }) {
  if (isTrue) return;
  const story = calls.slice(-3).flatMap(({ log, tokens }) => [...log, `sent ${tokens}`]);
  throw new Error([`Broken: ${guarantee}`, ...story].join('\n'));
}

const wasClipped = ({ state }, { id }) =>
  state.steps.some(({ kind, stubs }) => kind === 'emergency' && stubs?.some((stub) => stub[0] === id));

const GUARANTEES = {
  'no request is at or over the limit, by the count of the provider': ({ chat, call }) => call.tokens < chat.limit,

  'entries keep their order': ({ call }) =>
    call.request.every(({ index }, i) => index >= (call.request[i - 1]?.index ?? 0)),

  'a call and its result stay or go together': ({ call }) => {
    const ids = (kind) => call.entries.filter((entry) => entry.kind === kind).map(({ callId }) => callId);
    return ids('call').join() === ids('result').join();
  },

  'system messages, the opening message and pins stay verbatim': ({ chat, call }) =>
    call.entries[0] === chat.entries[0] &&
    call.entries[1].text === RULE &&
    chat.pins.every((pin) => call.entries.some(({ text }) => text.includes(pin))),

  'user messages stay verbatim until they alone pass a fifth of the limit, then the oldest go': ({ chat, call }) => {
    const users = chat.entries.filter(({ kind }) => kind === 'user');
    const stays = users.map((user) => call.entries.includes(user));
    const tokens = users.reduce((total, user) => total + chat.size(user), 0);
    // Their size is an estimate too.
    if (tokens * 1.3 <= chat.limit / 5 && !chat.wasRewound) return stays.every(Boolean);
    const order = stays.map(Number).join('');
    const opening = chat.entries.slice(0, chat.entries.findIndex(isFromModel)).filter(({ kind }) => kind === 'user');
    return new RegExp(`^1{${opening.length}}(0*1+)?$`).test(order);
  },

  'the newest round stays verbatim, short of an emergency': ({ chat, call }) => {
    const start = chat.entries.findLastIndex((entry, i) => isFromModel(entry) && !isFromModel(chat.entries[i - 1]));
    return chat.entries
      .slice(start)
      .every((entry) => entry.kind === 'thinking' || call.entries.includes(entry) || wasClipped(call, entry));
  },

  'protected tools are never evicted': ({ chat, call }) => {
    const callIds = new Set(chat.entries.filter(({ tool }) => tool === 'memory').map(({ callId }) => callId));
    return call.request.every(
      ({ entry, stored }) => entry === stored || !callIds.has(entry.callId) || wasClipped(call, stored),
    );
  },

  'a stub leads to its whole content': ({ chat, call, seen }) =>
    call.request.every(({ entry, stored }) => {
      if (!stored || entry === stored || seen.has(entry.text)) return true;
      seen.add(entry.text);
      if (entry.kind === 'call') JSON.parse(entry.text);
      return entry.text.isWellFormed() && chat.recall(entry.text) === stored.text;
    }),

  'the notes lead to all that was cut': ({ chat, call }) => {
    const reached = new Set(call.request.map(({ stored }) => stored?.id));
    const notes = call.request.filter(({ stored }) => !stored).map(({ entry }) => entry);
    for (const { text } of notes) {
      for (const entry of chat.archives.get(/manometer_recall (\d+)\]/.exec(text)?.[1])?.entries ?? []) {
        reached.add(entry.id);
        if (entry.kind === 'summary') notes.push(entry);
      }
    }
    return chat.entries.every(({ id, kind }) => kind === 'thinking' || reached.has(id));
  },

  'between batches the prefix is identical': ({ call, previous, mayChange }) =>
    mayChange || call.events.length > 0 || !previous || startsWith(call.entries, previous.entries),

  'a compaction never grows the context': ({ call }) =>
    call.events.every(({ outcome, before, after }) => (outcome === 'done' ? after < before : after === before)),

  'thinking is whole or gone': ({ call }) =>
    call.request.every(({ entry, stored }) => entry.kind !== 'thinking' || entry === stored),

  'on Claude, all that precedes a thinking block is what the model saw when it wrote it': ({ chat, call, signed }) =>
    chat.model !== CLAUDE ||
    call.entries.every(
      (entry, i) =>
        entry.kind !== 'thinking' || (signed.get(entry).length === i && startsWith(call.entries, signed.get(entry))),
    ),

  'on Claude, new thinking stays until the next edit': ({ chat, call, mayChange }) => {
    const fresh = chat.entries.slice(chat.sentCount).filter(({ kind }) => kind === 'thinking');
    return mayChange || call.events.length > 0 || fresh.every((entry) => call.entries.includes(entry));
  },

  "other providers' reasoning stays with its calls": ({ chat, call }) => {
    const sent = new Set(call.request.map(({ stored }) => stored));
    return (
      chat.model === CLAUDE ||
      chat.entries.every((entry, i) => entry.kind !== 'thinking' || sent.has(entry) === sent.has(chat.entries[i + 1]))
    );
  },
};

test('every guarantee holds on every request, whatever the user, the host and the summariser do', async () => {
  const kinds = new Set();
  const property = fc.asyncProperty(session, async ({ window, model, layer1Enabled, actions }) => {
    const settings = { layer1Enabled, protectedTools: ['memory'] };
    const chat = new Chat({ window, model, maxOutput: 4000, overhead: 9000, settings });
    const signed = new Map();
    const seen = new Set();
    await chat.send();
    for (const action of actions) {
      const previous = chat.calls.at(-1);
      chat.sentCount = chat.entries.length;
      chat.wasRewound ||= action.do === 'rewind';
      const mayChange = Boolean(await ACTIONS[action.do](chat, action));
      for (const entry of chat.entries)
        if (entry.kind === 'thinking' && !signed.has(entry)) signed.set(entry, previous.entries);

      const call = await chat.send();
      for (const [guarantee, holds] of Object.entries(GUARANTEES)) {
        check(holds({ chat, call, previous, mayChange, signed, seen }), guarantee, chat);
      }
      for (const { kind, outcome } of call.events) kinds.add(`${kind} ${outcome}`);
      if (call.events.length === 0 || call.events.some(({ outcome }) => outcome !== 'done')) continue;
      chat.reload();
      const again = await runLadder(chat.inputs());
      check(again.events.length === 0, 'compaction does not repeat without new messages', chat);
      check(
        startsWith(
          again.request.map(({ entry }) => entry),
          call.entries,
        ),
        'a reload gives the same bytes',
        chat,
      );
    }
  });
  await fc.assert(property, {
    seed: 1,
    numRuns: 80,
    endOnFailure: true,
  });
  expect([...kinds].sort()).toEqual([
    'emergency done',
    'evict done',
    'history done',
    'history failed',
    'truncate done',
  ]);
});
