import { existsSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Sweeper } from '../../src/monitor/sweeper';
import { sessionDir, sessionsDir } from '../../src/store/session-dir';
import { GRACE_MS, sweep, tieToLogs } from '../../src/store/sweep';
import { scratch, write } from './support';

test('stored data goes with its session, but not while the log may be late or its disk away', async () => {
  const dir = scratch();
  const logs = {
    live: write(path.join(dir, 'logs/live'), ''),
    gone: path.join(dir, 'logs/gone'),
    away: path.join(dir, 'disk/log'),
  };
  const stored = (name) => path.join(dir, 'sessions', name);
  for (const [name, log] of Object.entries(logs)) await tieToLogs(stored(name), [log]);
  mkdirSync(stored('untied'));
  const left = () => ['live', 'gone', 'away', 'untied'].filter((name) => existsSync(stored(name)));
  await sweep(path.join(dir, 'sessions'));
  expect(left()).toHaveLength(4);
  await sweep(path.join(dir, 'sessions'), Date.now() + 3_600_000);
  expect(left()).toEqual(['live', 'away', 'untied']);
});

test("stored data goes with a session's own folder, although another's cannot be read", async () => {
  const storage = scratch();
  write(path.join(sessionDir(storage, 'agent:later'), 'owner.json'), '{"version":99}');
  const stored = sessionDir(storage, 'agent:one');
  await tieToLogs(stored, [path.join(storage, 'one/events.jsonl')]);
  await expect(sweep(sessionsDir(storage), Date.now() + GRACE_MS)).rejects.toThrow('later version');
  expect(existsSync(stored)).toBe(false);
});

test('stored data goes while the editor runs, a while after its log', async () => {
  const storage = scratch();
  const stored = sessionDir(storage, 'agent:one');
  await tieToLogs(stored, [path.join(storage, 'one.jsonl')]);
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  new Sweeper([storage], expect.unreachable).sweepLater();
  vi.advanceTimersByTime(GRACE_MS);
  await vi.waitFor(() => expect(existsSync(stored)).toBe(false), 10_000);
});
