import { createRequire } from 'node:module';
import path from 'node:path';
import { build } from 'esbuild';

const MESSAGE_COUNTS = [200, 2000, 5000, 20_000];
const SAMPLES = 60;
const TOOLS = Array.from({ length: 45 }, (_, n) => ({ name: `tool${n}`, description: 'Does a thing. '.repeat(90) }));

/** Times whole requests, from the host's messages to the stored answer, against a model that answers at once. */
export default async function run({ scratch }) {
  const outfile = path.join(scratch, 'host.cjs');
  const entryPoints = [path.join(import.meta.dirname, '../unit/managed/host.ts')];
  await build({ entryPoints, outfile, bundle: true, platform: 'node', mainFields: ['module', 'main'] });
  const host = createRequire(import.meta.url)(outfile);

  const rows = {};
  for (const contextWindow of [200_000, 1_000_000]) {
    const request = openChat(host, path.join(scratch, String(contextWindow)), contextWindow);
    for (const count of MESSAGE_COUNTS) {
      const rounds = count / 2 - SAMPLES;
      await request.growTo(rounds);
      const times = [];
      for (let i = 1; i <= SAMPLES; i++) times.push(await request.at(rounds + i));
      const ms = (key, share) =>
        Number(
          times
            .map((time) => time[key])
            .sort((a, b) => a - b)
            [share * SAMPLES].toFixed(2),
        );
      rows[`${contextWindow / 1000}k window, ${count} messages`] = {
        'until sent, ms': ms('sent', 0.5),
        'with storing, ms': ms('stored', 0.5),
        'p95, ms': ms('stored', 0.95),
        'CPU, ms': ms('cpu', 0.5),
      };
    }
  }
  console.table(rows);
}

function openChat({ MODEL, history, make, openWindow, round, usage }, dir, contextWindow) {
  const window = openWindow(dir);
  const model = { ...MODEL, contextWindow, maxOutput: 16_000 };
  const wire = history(0).map((message) => JSON.stringify(message));
  let reached = 0;

  async function at(rounds) {
    while (reached < rounds) wire.push(...round(reached++).map((message) => JSON.stringify(message)));
    // The host's messages come over a channel, so no string is shared with the last request.
    const messages = wire.map((message) => JSON.parse(message));
    let sent;
    const answer = (_messages, purpose) => {
      if (purpose === 'summary') return [make.text('summary '.repeat(1000))];
      sent = performance.now();
      return [...round(rounds)[0].content, usage(window.session().ledger.view.reading.tokens)];
    };
    const [start, cpuBefore] = [performance.now(), process.cpuUsage()];
    await window.send(messages, { model, tools: TOOLS, answer });
    const { user, system } = process.cpuUsage(cpuBefore);
    return { sent: sent - start, stored: performance.now() - start, cpu: (user + system) / 1000 };
  }

  async function growTo(rounds) {
    while (reached < rounds) await at(Math.min(rounds, reached + 100));
  }
  return { at, growTo };
}
