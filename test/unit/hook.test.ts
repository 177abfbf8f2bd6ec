import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { HOOK_HOSTS, HOOKS } from '../../src/hook/kinds';
import { entriesFor, installLauncher } from '../../src/hook/launcher';
import { saveHookSettings } from '../../src/hook/settings';
import { loadPins, updatePins } from '../../src/store/pins';
import { sessionDir, sessionsDir } from '../../src/store/session-dir';
import { sweep } from '../../src/store/sweep';
import { claudeSession } from '../monitor/sessions.mjs';
import { ROOT, scratch } from './support';

async function hooked({ runtime = process.execPath, PATH = '' } = {}) {
  const home = scratch();
  const storage = path.join(home, "Jo's \\ storage");
  const cwd = path.join(home, 'project/src');
  const session = claudeSession({ home, cwd });
  await installLauncher(storage, path.join(ROOT, 'dist/hook.js'), runtime);
  const run = (name, extra = {}) => {
    const [{ event, handler }] = entriesFor(
      storage,
      HOOK_HOSTS[0],
      HOOKS.find((hook) => hook.name === name),
    );
    const sent = { session_id: session.id, transcript_path: session.file, cwd, hook_event_name: event, ...extra };
    const input = typeof extra === 'string' ? extra : JSON.stringify(sent);
    const { status, stdout, stderr } = spawnSync('/bin/sh', ['-c', handler.command], {
      input,
      env: { HOME: home, PATH },
      encoding: 'utf8',
    });
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
    return stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext;
  };
  const at = (tokens) => {
    session.turn(tokens - 100);
    return run('rungs');
  };
  return { storage, cwd, session, run, at };
}

describe.skipIf(process.platform === 'win32')('the built hook', () => {
  test('announces each rung once, not again when the figure wavers, and again after a compaction', async () => {
    const { session, at } = await hooked();
    expect(at(86_000)).toBe('');
    expect(at(87_000)).toBe(
      'Manometer: the context holds about 87,000 tokens, 50% of the input limit of 174,000. It is compacted automatically at about 167,000. No action is needed.',
    );
    expect([at(86_000), at(90_000)]).toEqual(['', '']);
    expect(at(160_000)).toContain('91%');
    expect(at(161_000)).toBe('');
    session.compact(167_000);
    expect(at(30_000)).toBe('');
    expect(at(88_000)).toContain('50%');
  });

  test("uses the user's settings, under those of the folder that the session is in", async () => {
    const { storage, cwd, at } = await hooked();
    const evictAt = 'manometer.contextCompaction.evictAt';
    await saveHookSettings(storage, { [evictAt]: 0.1, 'manometer.models': { '*': { contextWindow: 126_000 } } });
    await saveHookSettings(storage, { [evictAt]: 0.3 }, path.dirname(cwd));
    expect(at(29_000)).toBe('');
    expect(at(30_000)).toContain('30% of the input limit of 100,000');
  });

  test("reads the end of a large log, and says nothing to a sub-agent about its parent's context", async () => {
    const { session, run } = await hooked();
    for (let round = 0; round < 300; round++) session.round(20_000, 'output '.repeat(1500));
    session.turn(99_900);
    expect(run('rungs', { agent_id: 'a1' })).toBe('');
    expect(run('rungs')).toContain('about 100,000 tokens');
  });

  test("gives back only its own session's pins", async () => {
    const { storage, session, run } = await hooked();
    session.turn(20_000, 'Deploy it');
    expect(run('pins')).toBe('');
    await updatePins(storage, session, () => ['Use tabs.', 'Ask first.']);
    expect(run('pins')).toBe(
      'The user pinned these standing instructions for this session:\n\nUse tabs.\n\nAsk first.',
    );
    expect(run('pins', { session_id: '../other' })).toBe('');
  });

  test('stays silent on bad input, a missing log and a missing runtime', async () => {
    const { run } = await hooked();
    expect([run('rungs', 'not JSON'), run('rungs')]).toEqual(['', '']);
    expect((await hooked({ runtime: '/gone' })).at(100_000)).toBe('');
  });

  test("falls back on node when the editor's runtime has moved", async () => {
    expect((await hooked({ runtime: '/gone', PATH: path.dirname(process.execPath) })).at(100_000)).toContain('57%');
  });
});

test("pins are kept once each, and are deleted with the session's log", async () => {
  const storage = scratch();
  const session = claudeSession({ home: scratch(), cwd: '/project' });
  session.turn(20_000);
  await updatePins(storage, session, () => ['Use tabs.', ' ']);
  await updatePins(storage, session, (pins) => [...pins, 'Use tabs.']);
  const later = Date.now() + 3_600_000;
  await sweep(sessionsDir(storage), later);
  expect(await loadPins(storage, session.key)).toEqual(['Use tabs.']);
  rmSync(session.file);
  await sweep(sessionsDir(storage), later);
  expect(existsSync(sessionDir(storage, session.key))).toBe(false);
});
