import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { threadDir } from '../../../src/managed/address';
import { recallFrom } from '../../../src/managed/archives';
import { sessionsDir } from '../../../src/store/session-dir';
import { sweep } from '../../../src/store/sweep';
import { scratch, write } from '../support';
import { fileText, history, make, openWindow, round, system, thinking, user } from './host';

async function storedChat(rounds = 30) {
  const dir = scratch();
  const window = openWindow(dir);
  const sent = await window.send(history(rounds));
  const own = threadDir(dir, { chatId: 'chat', scope: '' });
  return { dir, window, sent, own, journal: path.join(own, 'thread.jsonl') };
}

async function reopened(dir) {
  const window = openWindow(dir);
  await window.chats.loadRecent();
  return window.session();
}

test('a call appends its own round, also when the host drops thinking or changes the system prompt', async () => {
  const dir = scratch();
  const window = openWindow(dir);
  const rounds = (count, ...before) => Array.from({ length: count }, (_, n) => round(n, ...before)).flat();
  await window.send([system(), user('Go.'), ...rounds(20, thinking('Hm.'))]);
  const journal = path.join(window.session().ledger.store.dir, 'thread.jsonl');
  const before = readFileSync(journal, 'utf8');
  await window.send([system('Another mode.'), user('Go.'), ...rounds(21)]);
  const after = readFileSync(journal, 'utf8');
  expect(after.startsWith(before)).toBe(true);
  expect(after.length - before.length).toBeLessThan(2 * fileText(0).length);

  const session = await reopened(dir);
  expect(session.thread).toEqual(window.session().thread);
  expect(session.ledger.view.reading).toEqual(window.session().ledger.view.reading);
});

test.skipIf(process.platform === 'win32')('only its owner can read what is stored', async () => {
  const { dir } = await storedChat();
  const names = readdirSync(sessionsDir(dir), { recursive: true });
  expect(names.length).toBeGreaterThan(5);
  expect(names.filter((name) => statSync(path.join(sessionsDir(dir), name)).mode & 0o077)).toEqual([]);
});

test.each(['thread.jsonl', 'state.json', 'token-anchors.json'])(
  'a damaged %s is set aside, and the chat goes on',
  async (name) => {
    const { dir, own, sent } = await storedChat();
    writeFileSync(path.join(own, name), 'not what was written\n');
    expect((await openWindow(dir).send(history(30))).slice(0, 40)).toEqual(sent.slice(0, 40));
    expect((await recallFrom(() => own, '0.1', 1)).text).toBe(fileText(0));
    const setAside = readdirSync(own).filter((file) => file.startsWith(`${name}.damaged-`));
    expect(setAside.map((file) => readFileSync(path.join(own, file), 'utf8'))).toEqual(['not what was written\n']);
  },
);

test('a line that was cut short costs only itself', async () => {
  const { dir, window, journal } = await storedChat(3);
  appendFileSync(journal, '{"version":1,"keep":');
  expect((await reopened(dir)).thread).toEqual(window.session().thread);
  await window.send(history(4));
  expect((await reopened(dir)).thread.callCount).toBe(2);
});

test('a thread from a later version is neither read nor replaced', async () => {
  const { dir, journal } = await storedChat(1);
  writeFileSync(journal, '{"version":2}\n');
  await expect(openWindow(dir).send(history(2))).rejects.toThrow('a later version of Manometer');
  expect(readFileSync(journal, 'utf8')).toBe('{"version":2}\n');
});

test('after the stored data is deleted, the next request stores what its stubs point to', async () => {
  const { dir, own, window } = await storedChat();
  rmSync(sessionsDir(dir), { recursive: true });
  await window.chats.load('chat');
  expect(window.session().ledger.view).toBeUndefined();
  await window.send(history(31));
  expect((await recallFrom(() => own, '0.1', 1)).text).toBe(fileText(0));
});

test('a request whose data is deleted during its summary starts again', async () => {
  const dir = scratch();
  const window = openWindow(dir, { layer1Enabled: false, protectedTools: [], models: {} });
  let summaries = 0;
  const answer = (_messages, purpose) => {
    if (purpose === 'summary' && summaries++ === 0) rmSync(sessionsDir(dir), { recursive: true });
    return [make.text('The gist.')];
  };
  expect(JSON.stringify(await window.send(history(40), { answer }))).toContain('The gist.');
  expect((await reopened(dir)).ledger.view.reading.events).toMatchObject([{ kind: 'history', outcome: 'done' }]);
});

test.each([
  ['at the next start', ({ dir }) => sweep(sessionsDir(dir), Date.now() + 3_600_000)],
  ['at once in an open window', ({ window }) => window.chats.dropIfDeleted('chat')],
])('what is stored goes with its chat, %s', async (_when, cleanUp) => {
  const chat = await storedChat(1);
  const file = write(path.join(chat.dir, 'chatSessions/chat.jsonl'), '');
  await cleanUp(chat);
  expect(existsSync(chat.journal)).toBe(true);
  rmSync(file);
  await cleanUp(chat);
  expect(readdirSync(sessionsDir(chat.dir))).toEqual([]);
});
