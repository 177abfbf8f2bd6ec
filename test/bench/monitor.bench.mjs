import { randomUUID } from 'node:crypto';
import { rmSync, statSync, writeFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { claudeSession, codexSession, working } from '../monitor/sessions.mjs';
import { isolatedNode } from './cli.mjs';

const OLD_SESSIONS = 5000;

/** Times the worker from outside, each case in a process of its own. */
export default async function run({ scratch }) {
  const rows = {};
  const measure = async (name, prepare) => {
    const home = path.join(scratch, 'home');
    await mkdir(home);
    await prepare(home);
    const { stdout, stderr } = isolatedNode([path.join(import.meta.dirname, 'monitor-case.mjs')], home);
    if (!stdout) throw new Error(stderr);
    rows[name] = JSON.parse(stdout);
    rmSync(home, { recursive: true });
  };
  for (const megabytes of [1, 100, 1000]) {
    await measure(`one log of ${megabytes} MB`, (home) => {
      const session = claudeSession({ home, cwd: home });
      const next = working(session);
      while (statSync(session.file).size < megabytes * 1e6) next();
    });
  }
  await measure('5,000 sessions, all here', (home) => oldSessions(home, home));
  await measure('5,000 newer sessions elsewhere', (home) => {
    claudeSession({ home, cwd: home }).turn(20_000);
    return oldSessions(home, '/elsewhere');
  });
  console.table(rows);
}

async function oldSessions(home, cwd) {
  for (let i = 0; i < OLD_SESSIONS / 3; i++) {
    const id = randomUUID();
    const dir = path.join(home, '.copilot/session-state', id);
    await mkdir(dir, { recursive: true });
    const start = { type: 'session.start', id, data: { sessionId: id, producer: 'copilot-agent', context: { cwd } } };
    writeFileSync(path.join(dir, 'events.jsonl'), `${JSON.stringify(start)}\n`);
    codexSession({ home, cwd, day: `2026/${10 + (i % 3)}/${10 + (i % 19)}` }).turn(20_000);
    claudeSession({ home, cwd }).turn(20_000);
  }
}
