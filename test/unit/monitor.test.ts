import {
  appendFileSync,
  copyFileSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isInWorkspace } from '../../src/agents/place';
import { DEFAULT_SETTINGS } from '../../src/engine/settings';
import { claudeSession, codexSession } from '../monitor/sessions.mjs';
import { startMonitor } from '../monitor/start.mjs';
import { cli, fixture, ROOT, scratch, write } from './support';

function workspace() {
  const home = scratch();
  const cwd = path.join(home, 'проект');
  const start = (folders = [cwd], script = undefined) => {
    const monitor = startMonitor({ home, folders, script });
    onTestFinished(monitor.stop);
    const anchored = ({ key }, tokens) => monitor.until((all) => all.get(key)?.reading.anchorTokens === tokens);
    return { ...monitor, anchored };
  };
  return { home, cwd, start };
}

test('sessions appear although no agent had run when the monitor started', async () => {
  const { start, ...at } = workspace();
  const monitor = start();
  await monitor.jobs.show(undefined);
  const [claude, codex] = [claudeSession(at), codexSession(at)];
  claude.turn(20_000);
  codex.turn(30_000);
  await monitor.anchored(claude, 20_000);
  await monitor.anchored(codex, 30_000);

  const nextYear = codexSession({ ...at, day: '2028/01/01' });
  nextYear.turn(40_000);
  await monitor.anchored(nextYear, 40_000);
  expect(monitor.sessions.size).toBe(3);
});

test('each folder of a workspace brings its sessions and those of its subfolders, and no others', async () => {
  const { home, cwd, start } = workspace();
  const second = path.join(home, 'second');
  const write = (folder) => [claudeSession({ home, cwd: folder }), codexSession({ home, cwd: folder })];
  const foreign = [path.join(home, 'задача'), `${second}-hand`, home].flatMap(write);
  const own = [cwd, path.join(cwd, 'src'), second].flatMap(write);
  for (const session of [...own, ...foreign]) session.turn(20_000);
  const monitor = start([cwd, second]);
  for (const session of own) await monitor.anchored(session, 20_000);
  expect([...monitor.sessions.keys()].sort()).toEqual(own.map(({ key }) => key).sort());
});

test('a folder that was opened through a link has the sessions of both its paths', async () => {
  const { home, cwd, start } = workspace();
  const link = path.join(home, 'link');
  mkdirSync(cwd);
  symlinkSync(cwd, link, 'junction');
  const sessions = [cwd, link].map((folder) => claudeSession({ home, cwd: folder }));
  for (const session of sessions) session.turn(20_000);
  const monitor = start([link]);
  for (const session of sessions) await monitor.anchored(session, 20_000);
  expect(monitor.sessions.size).toBe(2);
});

test('newer sub-agents displace no session, and only the newest 100 of them are listed', async () => {
  const { start, ...at } = workspace();
  const parent = claudeSession(at);
  parent.turn(20_000);
  utimesSync(parent.file, 1000, 1000);
  for (let i = 0; i < 120; i++) claudeSession({ ...at, parent }).turn(10_000);
  const monitor = start();
  await monitor.anchored(parent, 20_000);
  expect(monitor.sessions.size).toBe(101);
});

test('the oldest session leaves a full list, and comes back when it is resumed', async () => {
  const { start, ...at } = workspace();
  const [old, ...others] = Array.from({ length: 101 }, () => claudeSession(at));
  old.turn(20_000);
  utimesSync(old.file, 1000, 1000);
  const monitor = start();
  await monitor.anchored(old, 20_000);
  for (const session of others) session.turn(20_000);
  await monitor.until((all) => !all.has(old.key));
  old.turn(30_000);
  await monitor.anchored(old, 30_000);
  expect(monitor.sessions.size).toBe(100);
});

test('a Cline session appears when its manifest follows its messages', async () => {
  const { home, cwd, start } = workspace();
  const file = (ending) => path.join(home, `.cline/data/sessions/s/s${ending}`);
  write(file('.messages.json'), readFileSync(fixture('cline/task.messages.json')));
  const monitor = start();
  await monitor.jobs.show(undefined);
  write(file('.json'), JSON.stringify({ session_id: 's', cwd }));
  await monitor.until((all) => all.size === 1);
  expect([...monitor.sessions.values()]).toMatchObject([{ agent: 'cline', cwd }]);
});

test("a sub-agent in its parent's log is never shown what the parent forgot", async () => {
  const { home, cwd, start } = workspace();
  const compacted = (agentId) => [
    { type: 'user.message', agentId, data: { content: 'Go on' } },
    { type: 'session.compaction_complete', agentId, data: { summaryContent: 'In short.' } },
  ];
  const opening = { type: 'session.start', data: { sessionId: 's', context: { cwd } } };
  write(path.join(home, '.copilot/session-state/s/events.jsonl'), [
    opening,
    ...compacted(undefined),
    ...compacted('a'),
  ]);
  const { until, jobs } = start();
  await until((all) => all.size === 2);
  expect(await jobs.forgotten('copilot-cli:s', '0')).toMatchObject([{ text: 'In short.' }]);
  await expect(jobs.forgotten('copilot-cli:s-a', '0')).rejects.toThrow("shares its parent's log");
});

test('three sessions follow 100 quick appends, and each report is logged without its text', async () => {
  const { start, ...at } = workspace();
  const sessions = [1, 2, 3].map(() => claudeSession(at));
  for (const session of sessions) session.turn(20_000, 'a secret');
  const monitor = start();
  await monitor.anchored(sessions[0], 20_000);
  for (let i = 1; i <= 100; i++) for (const session of sessions) session.round(20_000 + 100 * i, 'a secret');
  for (const session of sessions) await monitor.anchored(session, 30_000);
  expect(monitor.lines.join('\n')).toContain(`${sessions[0].key}: call 101 reported 30000 prompt tokens`);
  expect(monitor.lines.join('\n')).not.toContain('secret');
});

test('an old session among many newer folders is followed when it is resumed', async () => {
  const { home, cwd, start } = workspace();
  const old = codexSession({ home, cwd, day: '2025/01/01' });
  old.turn(20_000);
  utimesSync(old.file, 1000, 1000);
  for (let i = 0; i < 90; i++) codexSession({ home, cwd: home, day: `2026/0${1 + (i % 9)}/${10 + Math.floor(i / 9)}` });
  const monitor = start();
  await monitor.anchored(old, 20_000);
  old.turn(25_000);
  await monitor.anchored(old, 25_000);
  expect(monitor.sessions.size).toBe(1);
});

test('a log that turns bad keeps its last good reading, and the cause is logged once', async () => {
  const { start, ...at } = workspace();
  const session = claudeSession(at);
  session.turn(20_000);
  const good = readFileSync(session.file);
  const monitor = start();
  await monitor.anchored(session, 20_000);

  for (const junk of ['not a log\n', 'still not a log\n']) {
    const before = monitor.sessions.get(session.key);
    write(`${session.file}.new`, junk);
    renameSync(`${session.file}.new`, session.file);
    await monitor.until((all) => all.get(session.key) !== before && all.get(session.key).problem);
  }
  expect(monitor.sessions.get(session.key).reading.anchorTokens).toBe(20_000);
  expect(monitor.lines.filter((line) => line.includes('not the log of a known agent'))).toHaveLength(1);

  writeFileSync(session.file, good);
  await monitor.until((all) => !all.get(session.key).problem);
});

test('a half-written line waits for its end', async () => {
  const { start, ...at } = workspace();
  const session = claudeSession(at);
  session.turn(20_000);
  session.turn(30_000);
  const whole = readFileSync(session.file);
  writeFileSync(session.file, whole.subarray(0, -40));
  const monitor = start();
  await monitor.anchored(session, 20_000);
  appendFileSync(session.file, whole.subarray(-40));
  await monitor.anchored(session, 30_000);
  expect(monitor.lines.filter((line) => line.startsWith('warn'))).toEqual([]);
});

test.each([
  ['log', (file) => file],
  ['folder', (file) => path.dirname(file)],
  ["agent's whole home", (file) => path.resolve(file, '../../..')],
])('the monitor recovers when the %s is deleted or moved away, and comes back', async (_, target) => {
  const { start, ...at } = workspace();
  const monitor = start();
  const id = '11111111-1111-4111-8111-111111111111';
  for (const [i, remove] of [
    (gone) => rmSync(gone, { recursive: true }),
    (gone) => renameSync(gone, `${gone}.old`),
  ].entries()) {
    const session = claudeSession({ ...at, id });
    session.turn(20_000 + i);
    await monitor.anchored(session, 20_000 + i);
    remove(target(session.file));
    claudeSession({ ...at, id }).turn(10_000 + i);
    await monitor.anchored(session, 10_000 + i);
  }
  expect(monitor.sessions.size).toBe(1);
});

test('a deleted session leaves the list, unless it is on screen', async () => {
  const { start, ...at } = workspace();
  const [shown, other] = [claudeSession(at), claudeSession(at)];
  for (const session of [shown, other]) session.turn(20_000);
  const monitor = start();
  await monitor.until((all) => all.size === 2);
  await monitor.jobs.show(shown.key);
  for (const { file } of [shown, other]) rmSync(file);
  await monitor.until((all) => all.size === 1 && all.get(shown.key).problem);
  expect(monitor.sessions.get(shown.key)).toMatchObject({
    problem: 'its log was deleted',
    reading: { anchorTokens: 20_000 },
  });
  await monitor.jobs.show(undefined);
  await monitor.until((all) => all.size === 0);
});

test('the session on screen is counted by characters at once, and then with the tokenizer as the CLI does', async () => {
  const { start, ...at } = workspace();
  const session = claudeSession(at);
  session.turn(20_000);
  session.round(21_000, '3.14159 26535 89793 23846\n'.repeat(200));
  const [{ tokens }] = cli(['status', session.file, '--json']).json;
  const monitor = start();
  await monitor.anchored(session, 21_000);
  expect(monitor.sessions.get(session.key).reading.tokens).not.toBe(tokens);
  await monitor.jobs.show(session.key);
  await monitor.until((all) => all.get(session.key).reading.tokens === tokens);
});

test('a tokenizer that cannot be loaded is logged, and the readings go on', async () => {
  const { start, ...at } = workspace();
  const script = path.join(scratch(), 'worker.js');
  copyFileSync(path.join(ROOT, 'dist/worker.js'), script);
  const session = claudeSession(at);
  session.round(21_000, 'Some output.');
  const monitor = start(undefined, script);
  await monitor.jobs.show(session.key);
  await expect.poll(() => monitor.lines.join(), { timeout: 10_000 }).toContain('Cannot load the tokenizer');
  session.turn(30_000);
  await monitor.anchored(session, 30_000);
});

test('a changed setting reaches every session', async () => {
  const { start, ...at } = workspace();
  const session = claudeSession(at);
  session.turn(20_000);
  const monitor = start();
  await monitor.jobs.useSettings({ ...DEFAULT_SETTINGS, models: { 'claude-opus-4-6': { contextWindow: 100_000 } } });
  await expect.poll(() => monitor.sessions.get(session.key)?.reading.budget.inputLimit).toBe(74_000);
});

test.each([
  ['win32', 'c:\\Work\\App', 'C:/work/app/src', true],
  ['win32', 'c:\\Work\\App', '\\\\?\\C:\\Work\\App', true],
  ['win32', 'c:\\Work\\App', 'D:\\Work\\App', false],
  ['darwin', '/Users/a/Caf\u00e9', '/users/a/cafe\u0301/', true],
  ['linux', '/srv/App', '/srv/app', false],
  ['linux', '/srv/app', '/srv/app/..hidden', true],
  ['linux', '/srv/app', '/srv', false],
])('on %s, whether %s holds %s is %s', (platform, folder, cwd, expected) => {
  expect(isInWorkspace(cwd, { platform, folders: [folder] })).toBe(expected);
});
