const MESSAGE_COUNTS = [2000, 5000, 20_000];
const WINDOWS = [200_000, 1_000_000];
/** Requests timed at each size. */
const SAMPLES = 200;
/** Between timed stretches the thread grows by this many rounds for each request. */
const STRIDE = 10;

/** A tool round is two messages. Each request gets new objects, as it does from the host. */
export async function printOverhead(engine) {
  const rows = {};
  for (const contextWindow of WINDOWS) {
    const fixed = {
      budget: engine.resolveBudget({ user: { contextWindow, maxOutput: 16_000 } }),
      settings: engine.DEFAULT_SETTINGS,
      model: 'claude-sonnet-4-5',
      toolTokens: 18_000,
      summarize: async () => ({ text: 'summary '.repeat(1000) }),
    };
    const thread = [];
    let kept = { state: engine.EMPTY_STATE, anchors: [] };
    let rounds = 0;
    let callIndex = 0;
    const request = async (newRounds) => {
      for (let i = 0; i < newRounds; i++) thread.push(...round(rounds++));
      const entries = thread.map((entry) => ({ ...entry }));
      const start = process.cpuUsage();
      const outcome = await engine.runLadder({ ...fixed, ...kept, entries, callIndex: callIndex++ });
      kept = engine.recordUsage(outcome, outcome.estimate.tokens);
      const { user, system } = process.cpuUsage(start);
      return (user + system) / 1000;
    };
    for (const messages of MESSAGE_COUNTS) {
      while (rounds < messages / 2 - SAMPLES) await request(STRIDE);
      const times = [];
      for (let i = 0; i < SAMPLES; i++) times.push(await request(1));
      times.sort((a, b) => a - b);
      const at = (share) => Number(times[Math.floor(share * (SAMPLES - 1))].toFixed(2));
      rows[`${contextWindow} window, ${messages} messages`] = {
        'median ms': at(0.5),
        '95% ms': at(0.95),
        'most ms': at(1),
        'state KB': Math.round(JSON.stringify(kept.state).length / 1000),
      };
    }
  }
  console.log("\nThe ladder's own CPU time for one request, without the provider's conversion and storage.");
  console.table(rows);
}

function round(n) {
  const id = (part) => `${part}-${n.toString(36).padStart(12, '0')}`;
  const callId = id('id');
  const file_path = `src/module-${n % 97}.ts`;
  return [
    ...(n % 25 === 0 ? [{ kind: 'user', id: id('u'), text: `Now do task ${n}.` }] : []),
    { kind: 'thinking', id: id('t'), text: 'hmm '.repeat(50) },
    { kind: 'assistant', id: id('a'), text: 'I will read the next file.' },
    { kind: 'call', id: id('c'), callId, tool: 'read_file', text: JSON.stringify({ file_path, offset: n }) },
    { kind: 'result', id: id('r'), callId, text: 'const x = 1;\n'.repeat(20 + ((n * 37) % 400)) },
  ];
}
