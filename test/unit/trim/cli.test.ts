import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { sweepEvictedText } from '../../../src/trim/evicted-text';
import { cli, placeIn, readSession, scratch, write } from '../support';
import { claudeLog, codexLog, output } from './logs';
import { install, readBack, trim } from './support';

const NOBODY = 65_534;
const filesIn = (dir) =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name));

test('trim prints the copy and its figures, which status then repeats', () => {
  const { home, file } = install(codexLog().rounds(12));
  const [result] = cli(['trim', file, '--json'], { home }).json;
  const [original, copy] = cli(['status', file, result.path, '--json'], { home }).json;
  expect(result).toMatchObject({ file, before: original.tokens, after: copy.tokens });
  expect(result.after).toBeLessThan(result.before - 10_000);
  expect(path.relative(home, result.path)).toMatch(
    /^\.codex.sessions.\d{4}.\d\d.\d\d.rollout-[\dT-]{19}-[\w-]{36}\.jsonl$/,
  );
});

test('for people it says what went and how to resume', () => {
  const { home, file } = install(claudeLog().rounds(14));
  const { stdout } = cli(['trim', file], { home });
  expect(stdout).toMatch(/[\d,]+ → ~[\d,]+ tokens, \d+% saved/);
  expect(stdout).toMatch(/Bash make\n.*smaller items\n.*14 thinking blocks/s);
  expect(stdout).toMatch(/claude --resume [\w-]{36} +\(in \/work\/shop\)/);
});

test('with --out everything goes under that folder, whatever the names look like', () => {
  const [home, cwd] = [scratch(), scratch()];
  const odd = process.platform === 'win32' ? "-a b's $(x) é" : `-a "b" 'c' $(touch x) \\é`;
  const file = write(path.join(cwd, `${odd}.jsonl`), claudeLog().rounds(9).rows);
  const [result] = cli(['trim', '--json', `--out=${odd}`, '--', `${odd}.jsonl`], { home, cwd }).json;
  expect(path.dirname(result.path)).toBe(path.join(cwd, odd));
  expect(readBack(readSession(result.path).thread.entries.find(({ kind }) => kind === 'result').text)).toBe(
    output('out1'),
  );
  expect([...filesIn(home), ...filesIn(cwd)].filter((name) => !name.startsWith(path.join(cwd, odd, path.sep)))).toEqual(
    [file],
  );
});

test('with nothing to gain it says so and writes nothing', () => {
  const { home, file } = install(claudeLog().rounds(3));
  const { status, json } = cli(['trim', file, '--json'], { home });
  expect([status, json]).toEqual([0, [{ file, path: null, before: json[0].before, after: json[0].before }]]);
  expect(cli(['trim', file], { home }).stdout).toContain('Nothing to gain');
  expect(filesIn(home)).toEqual([file]);
});

test("a sub-agent's log and another agent's log are refused with the reason", () => {
  const home = scratch();
  const logs = [
    claudeLog()
      .rounds(9)
      .rows.map((row) => ({ ...row, isSidechain: true, agentId: 'a1' })),
    codexLog({ parent_thread_id: 'parent' }).rounds(9).rows,
    [{ sessionId: 'g', projectHash: 'h', startTime: '2027-01-04T10:00:00.000Z', kind: 'main' }],
  ].map((rows, index) => write(path.join(home, `${index}.jsonl`), rows));
  const { status, json } = cli(['trim', ...logs, '--json'], { home });
  expect(status).toBe(1);
  expect(json.map(({ error }) => error)).toEqual([
    expect.stringContaining("a sub-agent's log"),
    expect.stringContaining("a sub-agent's log"),
    'this is a Gemini CLI session, and only Claude Code and Codex can resume a copy',
  ]);
  expect(filesIn(home)).toEqual(logs);
});

describe('a write that fails', () => {
  /** Fails the first write, then the second, and so on, until a trim gets through. */
  async function failEachWrite(kind, check) {
    const { home, file } = install(claudeLog().rounds(7));
    const original = readFileSync(file, 'utf8');
    const nodeArgs = ['--require', path.join(import.meta.dirname, 'fault.cjs')];
    for (let nth = 1; ; nth++) {
      const run = cli(['trim', file, '--json'], { home, nodeArgs, env: { FAULT: `${kind}:${nth}` } });
      expect(readFileSync(file, 'utf8')).toBe(original);
      if (run.status === 0) return nth - 1;
      await check({ home, file, run });
    }
  }

  test('on a full disk says so and leaves nothing behind', async () => {
    const failures = await failEachWrite('full', ({ home, file, run }) => {
      expect(run.json[0].error).toMatch(/^cannot write the copy in .*: the disk is full$/);
      expect(filesIn(home)).toEqual([file]);
    });
    expect(failures).toBeGreaterThanOrEqual(5);
  });

  test('by a kill leaves no part of a session, and nothing once it is swept', async () => {
    const failures = await failEachWrite('kill', async ({ home, file }) => {
      expect(filesIn(home).filter((name) => name.endsWith('.jsonl'))).toEqual([file]);
      await sweepEvictedText(placeIn(home), Date.now() + 3_600_000);
      expect(filesIn(home)).toEqual([file]);
    });
    expect(failures).toBeGreaterThanOrEqual(5);
  });

  test.skipIf(process.platform === 'win32')('in a read-only folder says so and leaves nothing behind', async () => {
    const session = install(claudeLog().rounds(9));
    const [project, user] = [path.dirname(session.file), process.geteuid()];
    chmodSync(session.home, 0o755);
    chmodSync(project, 0o555);
    // No folder is read-only to root.
    if (user === 0) process.seteuid(NOBODY);
    const error = await trim(session).catch((thrown) => thrown);
    process.seteuid(user);
    chmodSync(project, 0o755);
    expect(error.message).toBe(`cannot write the copy in ${project}: permission denied`);
    expect(filesIn(session.home)).toEqual([session.file]);
  });
});
