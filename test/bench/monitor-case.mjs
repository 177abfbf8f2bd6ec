// Starts the worker on the current folder, appends to the Claude Code session that it finds, and prints the figures.
import { setTimeout as sleep } from 'node:timers/promises';
import { claudeSession, working } from '../monitor/sessions.mjs';
import { startMonitor } from '../monitor/start.mjs';

const ROUNDS = 100;
const SETTLE_MS = 4000;
const IDLE_MS = 5000;

const home = process.cwd();
const round = (value) => Number(value.toFixed(1));
const find = (all) => [...all.values()].find(({ agent }) => agent === 'claude-code');

const started = performance.now();
const monitor = startMonitor({ home, folders: [home] });
await monitor.until(find);
const firstMs = performance.now() - started;

const { id, key } = find(monitor.sessions);
await monitor.jobs.show(key);
const next = working(claudeSession({ home, cwd: home, id }));
next();
await sleep(SETTLE_MS);

const delays = [];
const busy = monitor.worker.performance.eventLoopUtilization();
for (let i = 0; i < ROUNDS; i++) {
  const tokens = next();
  const written = performance.now();
  await monitor.until((all) => all.get(key).reading.anchorTokens === tokens);
  delays.push(performance.now() - written);
}
const workMs = monitor.worker.performance.eventLoopUtilization(busy).active / ROUNDS;

await sleep(SETTLE_MS);
const cpu = process.cpuUsage();
await sleep(IDLE_MS);
const { user, system } = process.cpuUsage(cpu);
console.log(
  JSON.stringify({
    'first reading, ms': Math.round(firstMs),
    'work per round, ms': round(workMs),
    'slowest update, ms': round(Math.max(...delays)),
    'idle CPU, %': round((user + system) / 10 / IDLE_MS),
    'peak memory, MB': Math.round((process.resourceUsage().maxRSS * 1024) / 1e6),
  }),
);
await monitor.stop();
