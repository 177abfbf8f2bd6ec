import { expect, test } from 'vitest';
import { threadDir } from '../../../src/managed/address';
import { forgottenIn, recallFrom } from '../../../src/managed/archives';
import { canManage, editorProblem } from '../../../src/managed/models';
import { isOverflow } from '../../../src/managed/reply';
import { updatePins } from '../../../src/store/pins';
import { scratch } from '../support';
import { assistant, fileText, history, MODEL, make, openWindow, round, system, thinking, usage, user } from './host';

const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);
const image = { mimeType: 'image/png', data: PIXEL };
const stubs = (sent) => JSON.stringify(sent).match(/\[evicted[^\]]*\]/g) ?? [];
const recall = (dir, ref, page = 1, chatId = 'chat') =>
  recallFrom((scope) => threadDir(dir, { chatId, scope }), ref, page);

test('a request under the rungs is the host’s own, with the system prompt in the user’s role', async () => {
  const signed = thinking('', { signature: 'abc' });
  const messages = [
    system(),
    user('Look.\n<userRequest>\nquoted\n</userRequest>'),
    { role: 1, content: [image] },
    ...round(0, signed),
  ];
  const sent = await openWindow(scratch()).send(messages);
  expect(sent).toEqual([{ ...messages[0], role: 1 }, ...messages.slice(1)]);
  expect(sent[3].content[0]).toBe(signed);
});

test('a stateful marker does not reach the provider, and Anthropic gets marks for its cache', async () => {
  const marker = { mimeType: 'stateful_marker', data: Buffer.from('response_1') };
  const sent = await openWindow(scratch()).send([...history(1), ...round(1, marker)], {
    model: { ...MODEL, vendor: 'anthropic' },
  });
  const signals = sent.map(({ content }) => content.flatMap((part) => part.mimeType ?? []).join());
  expect(signals).toEqual(['cache_control', '', '', '', '', 'cache_control']);
});

test('stubs and anchors outlast a new rendering of the thread, and a reload', async () => {
  const dir = scratch();
  const rounds = (...before) => Array.from({ length: 30 }, (_, n) => round(n, ...before)).flat();
  const first = await openWindow(dir).send([system(), user('Go.'), ...rounds(thinking('Hm.'))]);
  const window = openWindow(dir);
  const second = await window.send([
    system('Another mode.'),
    user('Go.', ''),
    ...rounds(),
    assistant(make.text('Done.\n')),
    user('More.'),
  ]);
  expect(stubs(first).length).toBeGreaterThan(10);
  expect(stubs(second)).toEqual(stubs(first));
  expect(window.session().ledger.view.reading.events).toHaveLength(1);
  expect(window.logged[0]).toMatch(/anchor \d+/);
});

test('rounds that repeat a call id and a result are each recalled as themselves', async () => {
  const dir = scratch();
  const same = (n) => [round(0)[0], { role: 1, content: [make.result('call_0', [make.text(fileText(n % 2))])] }];
  const sent = await openWindow(dir).send([...history(0), ...Array.from({ length: 30 }, (_, n) => same(n)).flat()]);
  expect(sent.at(-1).content[0].content[0].value).toBe(fileText(1));
  expect([(await recall(dir, '0.1')).text, (await recall(dir, '0.2')).text]).toEqual([fileText(0), fileText(1)]);
});

test('what was evicted comes back in pages and with its images, for that chat only', async () => {
  const dir = scratch();
  const long = fileText(0).repeat(3);
  const messages = history(30).with(3, { role: 1, content: [make.result('call_0', [make.text(long), image])] });
  await openWindow(dir).send(messages);
  const pages = [await recall(dir, 'manometer_recall 0.1'), await recall(dir, '0.1', 2)];
  expect(pages.map(({ text }) => text).join('')).toBe(long);
  expect(pages.map(({ note, attachments }) => [note, attachments])).toEqual([
    ['\n[page 1 of 2]', [image]],
    ['\n[page 2 of 2]', []],
  ]);
  expect((await recall(dir, '0')).note).toContain('images and documents: manometer_recall 0.1');
  await expect(recall(dir, '0.1', 3)).rejects.toThrow('There is no page 3');
  await expect(recall(dir, '0.1', 1, 'other')).rejects.toThrow('Nothing is stored');
  await expect(recall(dir, '../state')).rejects.toThrow('not a reference');
  expect(await forgottenIn(threadDir(dir, { chatId: 'chat', scope: '' }), '0')).toContainEqual({
    kind: 'file',
    label: 'f1.ts',
    text: fileText(1),
  });
});

test('a summary shows while it runs, and its event opens it', async () => {
  const window = openWindow(scratch());
  await window.send(history(15));
  const { ledger } = window.session();
  let during: unknown;
  await window.session().summarize(async () => {
    during = ledger.view.reading.events;
    return { text: 'The gist.' };
  }, '');
  expect(during).toMatchObject([{ kind: 'history', outcome: 'running' }]);
  expect(ledger.view.reading.events).toMatchObject([{ kind: 'history', outcome: 'done' }]);
  expect((await forgottenIn(ledger.store.dir, '0'))[0]).toMatchObject({
    kind: 'summary',
    text: expect.stringContaining('The gist.'),
  });
});

test('pins are in the next request', async () => {
  const dir = scratch();
  await updatePins(dir, { key: 'vscode-chat:chat' }, () => ['Use tabs.']);
  expect(JSON.stringify(await openWindow(dir).send(history(1)))).toContain('Use tabs.');
});

test('a side request is made to fit, and leaves no session', async () => {
  const window = openWindow(scratch());
  const sent = await window.send(history(200), { chatId: undefined });
  expect(JSON.stringify(sent).length / 3.8).toBeLessThan(50_000);
  expect(window.chats.sessions).toEqual([]);
});

test('a summary that the host makes ahead of need is no call of the thread, and counts once it is used', async () => {
  const window = openWindow(scratch());
  await window.send(history(10));
  const { ledger } = window.session();
  const { reading } = ledger.view;
  await window.send([
    ...history(10),
    { role: 1, content: [make.text('The conversation has grown too large for the context window')] },
  ]);
  expect(ledger.view.reading).toBe(reading);
  await window.send([
    system(),
    { role: 1, content: [make.text('<conversation-summary>\nAll.\n</conversation-summary>')] },
    ...round(11),
  ]);
  expect(ledger.view.reading.events).toMatchObject([
    { by: 'agent', kind: 'history', before: reading.tokens, measured: true },
  ]);
});

test('a user who asks for a summary in Copilot’s words makes an ordinary call', async () => {
  const window = openWindow(scratch());
  await window.send(history(2));
  await window.send([...history(2), assistant(make.text('Done.')), user('Summarize the conversation history so far')]);
  expect(window.session().thread.callCount).toBe(2);
  expect(window.session().ledger.view.reading.events).toEqual([]);
});

test('a /compact that the host does not use is listed as undone', async () => {
  const window = openWindow(scratch());
  await window.send(history(10));
  const prompt = { role: 1, content: [make.text('Summarize the conversation history so far')] };
  await window.send([...history(10), prompt], { chatId: undefined });
  expect(window.session().ledger.view.reading.events).toMatchObject([{ by: 'agent', outcome: 'done' }]);
  expect(JSON.stringify(await window.send(history(11)))).toContain('file 0:');
  expect(window.session().ledger.view.reading.events).toMatchObject([{ by: 'agent', outcome: 'undone' }]);
});

test('a sub-agent that gets the user’s own words is still a thread of its own', async () => {
  const window = openWindow(scratch());
  const delegate = make.call('sub', 'runSubagent', { prompt: 'Keep the rule.' });
  const tools = [{ name: 'runSubagent' }];
  await window.send(history(2), { tools, answer: () => [delegate] });
  const { thread } = window.session();
  await window.send(history(0));
  expect(window.chats.sessions).toHaveLength(2);
  expect(window.session().thread).toBe(thread);
  await window.send(
    [...history(2), assistant(delegate), { role: 1, content: [make.result('sub', [make.text('Kept.')])] }],
    { tools },
  );
  expect(window.chats.sessions.map(({ thread }) => thread.callCount)).toEqual([2]);
});

test('usage of zero is no anchor', async () => {
  const window = openWindow(scratch());
  await window.send(history(2), { answer: () => [make.text('Done.'), usage(0)] });
  expect(window.session().ledger.view.reading.basis).toBe('estimated');
});

test('an answer that has begun is not asked for again', async () => {
  let asked = 0;
  function* answer() {
    asked++;
    yield make.text('So');
    throw new Error('prompt is too long');
  }
  await expect(openWindow(scratch()).send(history(10), { answer })).rejects.toThrow('prompt is too long');
  expect(asked).toBe(1);
});

test('a system prompt that cannot fit is a clear error, and nothing is sent', async () => {
  const answer = () => expect.unreachable();
  const sending = openWindow(scratch()).send([system('rule '.repeat(50_000)), user('Hi')], { answer });
  await expect(sending).rejects.toThrow('The system prompt and tools alone');
});

test.each([
  ["This model's maximum context length is 128000 tokens", true],
  ['Your input exceeds the context window of this model', true],
  ['The input token count (1200000) exceeds the maximum number of tokens allowed', true],
  ['the request exceeds the available context size', true],
  ['Message exceeds token limit.', true],
  ['Rate limit reached: 30000 tokens per minute', false],
])('"%s" is an overflow: %s', (message, expected) => {
  expect(isOverflow(new Error(message))).toBe(expected);
});

test('GitHub-hosted models, managed ones and older editors are refused', () => {
  const vendors = ['copilot', 'copilotcli', 'manometer', 'anthropic', 'ollama'];
  expect(vendors.filter((vendor) => canManage({ vendor }))).toEqual(['anthropic', 'ollama']);
  expect(['1.139.0', '1.151.0-insider', '2.0.0'].map(editorProblem)).toEqual([undefined, undefined, undefined]);
  expect(editorProblem('1.104.3')).toBe('Managed models need VS Code 1.139 or later, and this is 1.104.3.');
});
