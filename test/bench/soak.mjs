// Twenty sessions append for ten minutes. Fails unless memory and handles stay flat.
import { existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { claudeSession, working } from '../monitor/sessions.mjs';
import { startMonitor } from '../monitor/start.mjs';

const MINUTES = 10;
const ROUND_MS = 500;
const ALLOWED_GROWTH = 1.1;

const home = mkdtempSync(path.join(tmpdir(), 'manometer-soak-'));
const sessions = Array.from({ length: 20 }, (_, i) => {
  const session = claudeSession({ home, cwd: home });
  return { key: session.key, next: working(session, 20_000 + 7000 * i), tokens: 0 };
});
const monitor = startMonitor({ home, folders: [home] });
await monitor.jobs.show(sessions[0].key);

const samples = [];
for (let minute = 1; minute <= MINUTES; minute++) {
  for (const end = Date.now() + 60_000; Date.now() < end; await sleep(ROUND_MS)) {
    for (const session of sessions) session.tokens = session.next();
    await monitor.jobs.detail(sessions[0].key);
    monitor.lines.length = 0;
  }
  await monitor.until((all) => sessions.every(({ key, tokens }) => all.get(key).reading.anchorTokens === tokens));
  const handles = existsSync('/proc/self/fd')
    ? readdirSync('/proc/self/fd').length
    : process.getActiveResourcesInfo().length;
  // This thread writes the logs, and its heap is not the monitor's. V8 grows it by about 30 MB under the load.
  const { rss, heapTotal } = process.memoryUsage();
  const [megabytes, withWriter] = [rss - heapTotal, rss].map((bytes) => Math.round(bytes / 1e6));
  samples.push({ minute, megabytes, withWriter, handles });
  console.log(samples.at(-1));
}
await monitor.stop();
rmSync(home, { recursive: true });

const half = Math.ceil(samples.length / 2);
const most = (some, name) => Math.max(...some.map((sample) => sample[name]));
const grown = ['megabytes', 'handles'].filter(
  (name) => most(samples, name) > ALLOWED_GROWTH * most(samples.slice(0, half), name),
);
console.log(grown.length > 0 ? `Grew in the second half: ${grown.join(', ')}` : 'Memory and handles stayed flat.');
process.exitCode = grown.length;
