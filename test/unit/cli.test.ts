import { mkdirSync, readdirSync, symlinkSync, truncateSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { version } from '../../package.json';
import { claudeSession, codexSession } from '../monitor/sessions.mjs';
import { cli, scratch, write } from './support';

function compacted() {
  const home = scratch();
  const session = claudeSession({ home, cwd: home });
  session.turn(20_000, 'Fix the \u001b[31mbuild\u001b]0;title\u0007');
  session.turn(100_000);
  session.compact(100_000, 'A summary.', 'manual');
  session.turn(25_000);
  return { home, ...session };
}

test('status --json keeps to its contract, and writes nothing', () => {
  const { home, file } = compacted();
  const before = readdirSync(home, { recursive: true });
  const { status, json } = cli(['status', file, '--json'], { home });
  expect(status).toBe(0);
  expect(json).toMatchObject([
    {
      file,
      agent: 'claude-code',
      model: 'claude-opus-4-6',
      tokens: 25_100,
      basis: 'anchored',
      contextWindow: 200_000,
      inputLimit: 174_000,
      agentCompactsAt: 167_000,
      rungs: { evict: 87_000, truncate: 139_200, history: 151_380 },
      events: [{ kind: 'history', by: 'agent', inferred: false, before: 100_000, after: 25_000, savedPercent: 75 }],
    },
  ]);
  expect(readdirSync(home, { recursive: true })).toEqual(before);
});

test("--context-window and --max-output override the model's figures", () => {
  const { json } = cli(['status', compacted().file, '--json', '--context-window', '64k', '--max-output', '4000']);
  expect(json[0]).toMatchObject({ contextWindow: 64_000, inputLimit: 50_000, rungs: { evict: 25_000 } });
});

test('each file that cannot be read gets one line with the cause, in order, and exit status 1', () => {
  const { home, file } = compacted();
  const bad = {
    [path.join(home, 'missing')]: 'no such file',
    [home]: 'not a file',
    [write(path.join(home, 'empty'), '')]: 'the file is empty',
    [write(path.join(home, 'other.json'), '{"name":"app"}')]: 'not the log of a known agent',
  };
  const { status, json } = cli(['status', '--json', ...Object.keys(bad), file]);
  expect(status).toBe(1);
  expect(json).toEqual([
    ...Object.entries(bad).map(([file, error]) => ({ file, error })),
    expect.objectContaining({ tokens: 25_100 }),
  ]);
  expect(cli(['status', path.join(home, 'missing')]).stderr).toBe(
    `manometer: ${path.join(home, 'missing')}: no such file\n`,
  );
});

test('a JSON document over 256 MiB is refused by name, under a memory cap', () => {
  const file = write(path.join(scratch(), 'huge.json'), '{\n"requests": [');
  truncateSync(file, 257 * 2 ** 20);
  const { stderr } = cli(['status', file], { nodeArgs: ['--max-old-space-size=64'] });
  expect(stderr).toMatch(/huge\.json: .*256 MiB/);
});

test("without files, status takes the current folder's sessions", () => {
  const home = scratch();
  const cwd = path.join(home, 'app');
  mkdirSync(cwd);
  const own = [claudeSession({ home, cwd }), codexSession({ home, cwd })];
  for (const session of [...own, codexSession({ home, cwd: home })]) session.turn(20_000);
  const files = cli(['status', '--json'], { home, cwd }).json.map(({ file }) => file);
  expect(files.sort()).toEqual(own.map(({ file }) => file).sort());
  expect(cli(['status']).stderr).toContain('no agent session');
});

test('without files, a session of two files is listed once, and a log that cannot be opened costs no other', () => {
  const home = scratch();
  const first = codexSession({ home, cwd: home });
  first.turn(50_000);
  utimesSync(first.file, 1000, 1000);
  const second = codexSession({ home, cwd: home, id: first.id, day: '2027/01/05' });
  second.turn(20_000);
  symlinkSync(path.join(home, 'gone'), first.file.replace(first.id, 'dangling'), 'junction');
  expect(cli(['status', '--json'], { home })).toMatchObject({
    status: 0,
    json: [{ file: second.file, sessionId: first.id }],
  });
});

test('status for people has a bar and a table, colour only where wanted, and no escape from the log', () => {
  const { file } = compacted();
  const plain = cli(['status', file], { env: { NO_COLOR: '1', FORCE_COLOR: '1' } }).stdout;
  expect(plain).toContain(`${'█'.repeat(6)}${'░'.repeat(34)}  25,100 / 174,000 (14%)`);
  expect(plain).toMatch(/100,000 +→ +25,000 +75% saved/);
  expect(plain.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
  expect(cli(['status', file], { env: { FORCE_COLOR: '1' } }).stdout).toContain('\u001b[32m█');
  expect(cli(['status', file], { env: { CI: 'true' } }).stdout).toBe(plain);
});

test('--help and --version answer', () => {
  expect(cli(['--help'])).toMatchObject({ status: 0, stdout: expect.stringContaining('manometer replay') });
  expect(cli(['--version']).stdout).toBe(`${version}\n`);
});

test.each([
  [['stats'], 'no command "stats"'],
  [['status', '--jsn'], '--jsn'],
  [['status', '--context-window', 'big'], '--context-window takes a number'],
  [['status', '--ladder'], '--ladder goes with replay'],
  [['trim'], 'needs the file'],
])('the command line %j gets its cause and exit status 2', (args, cause) => {
  expect(cli(args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(cause) });
});
