import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdtempSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { build } from 'esbuild';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { threadDir } from '../../../src/managed/address';
import { recallFrom } from '../../../src/managed/archives';
import { scratch } from '../support';
import { assistant, fileText, history, make, openWindow, user } from './host';

const NEXT_TURN = [...history(15), assistant(make.text('Done.')), user('Go on.')];
const ownDir = (dir) => threadDir(dir, { chatId: 'chat', scope: '' });
let writer: string;

beforeAll(async () => {
  const dir = mkdtempSync(path.join(tmpdir(), 'manometer-'));
  writer = path.join(dir, 'writer.cjs');
  const entryPoints = [path.join(import.meta.dirname, 'writer.ts')];
  await build({ entryPoints, outfile: writer, bundle: true, platform: 'node', mainFields: ['module', 'main'] });
  return () => rmSync(dir, { recursive: true });
});

function start(args, killAt = -1) {
  const preload = path.join(import.meta.dirname, 'kill-at.cjs');
  const child = spawn(process.execPath, ['--require', preload, writer, ...args], { env: { KILL_AT: String(killAt) } });
  onTestFinished(() => void child.kill());
  const ended = Promise.all([once(child, 'close'), text(child.stderr)]).then(([[status], error]) => ({
    status,
    error,
  }));
  return { child, ended };
}

async function storedChat() {
  const dir = scratch();
  await openWindow(dir).send(history(15));
  return dir;
}

/** Stands for the ten seconds after which nobody has renewed the lease. */
function expireLease(dir) {
  const lease = path.join(ownDir(dir), 'lease');
  if (existsSync(lease)) utimesSync(lease, 0, 0);
}

test('a kill at any step of a summary’s commit leaves the history or the summary, and nothing stuck', async () => {
  const original = await storedChat();
  const outcomes = [];
  for (let step = 0, finished = false; !finished; step++) {
    const dir = scratch();
    cpSync(original, dir, { recursive: true });
    const { status, error } = await start([dir, 'summarize'], step).ended;
    expect(error).toBe('');
    finished = status === 0;
    expireLease(dir);

    const window = openWindow(dir);
    const sent = JSON.stringify(await window.send(NEXT_TURN));
    const outcome = window
      .session()
      .ledger.view.reading.events.map((event) => event.outcome)
      .join();
    outcomes.push(outcome);
    expect(sent.includes('The gist.')).toBe(outcome === 'done');
    const history = outcome === 'done' ? (await recallFrom(() => ownDir(dir), '0', 1)).text : sent;
    expect(history).toContain('file 0: let value');
    expect(readdirSync(ownDir(dir)).filter((name) => /damaged|lease/.test(name))).toEqual([]);

    if (outcome === 'done') await window.session().undo();
    expect((await window.session().summarize(async () => ({ text: 'Again.' }), '')).events).toMatchObject([
      { outcome: 'done' },
    ]);
  }
  expect(outcomes.filter((outcome, i) => outcome !== outcomes[i - 1])).toEqual(['', 'failed', 'done']);
});

test('a request waits for another window’s summary, and then uses it', async () => {
  const dir = await storedChat();
  const other = start([dir, 'summarize', 'the other']);
  await once(other.child.stdout, 'data');
  const window = openWindow(dir);
  await expect(window.send(NEXT_TURN, { signal: AbortSignal.timeout(200) })).rejects.toThrow('aborted');
  await window.chats.load('chat');
  expect(window.session().ledger.view.reading.events).toMatchObject([{ outcome: 'running' }]);

  const sending = window.send(NEXT_TURN);
  other.child.stdin.end();
  expect(JSON.stringify(await sending)).toContain('The gist by the other.');
  expect(await other.ended).toEqual({ status: 0, error: '' });
});

test('a window that lost its lease does not commit over a thread that has changed', async () => {
  const dir = await storedChat();
  const frozen = start([dir, 'summarize', 'the frozen']);
  await once(frozen.child.stdout, 'data');
  expireLease(dir);
  await openWindow(dir).send(history(3));
  frozen.child.stdin.end();
  expect((await frozen.ended).error).toContain('the summary was not used');

  const window = openWindow(dir);
  expect(JSON.stringify(await window.send(NEXT_TURN))).not.toContain('The gist');
  expect(window.session().ledger.view.reading.events).toMatchObject([
    { outcome: 'failed', reason: 'it was interrupted' },
  ]);
});

test('two windows that write one chat at once damage nothing', async () => {
  const dir = await storedChat();
  const ends = await Promise.all(['left', 'right'].map((name) => start([dir, 'send', name]).ended));
  expect(ends).toEqual([
    { status: 0, error: '' },
    { status: 0, error: '' },
  ]);
  const window = openWindow(dir);
  const sent = await window.send(history(45));
  const refs = [...JSON.stringify(sent).matchAll(/manometer_recall (\d+(?:\.\d+)?)/g)];
  const recalled = await Promise.all(refs.map(([, ref]) => recallFrom(() => ownDir(dir), ref, 1)));
  expect(recalled.map(({ text }) => text).join()).toContain(fileText(0));
  expect(readdirSync(ownDir(dir)).sort()).toEqual(['archive', 'state.json', 'thread.jsonl', 'token-anchors.json']);
});
