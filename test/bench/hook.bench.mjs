import { appendFileSync, copyFileSync, mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { isolatedNode, manometer } from './cli.mjs';
import { median } from './median.mjs';

const RUNS = 7;
const LARGE_BYTES = [100 * 2 ** 20, 2 ** 30];

function timed(run) {
  return median(
    Array.from({ length: RUNS }, () => {
      const start = performance.now();
      run();
      return performance.now() - start;
    }),
  );
}

/** Repeats a log under new ids, because a reader skips rows that it has seen. */
function grow(from, to, bytes) {
  const text = readFileSync(from, 'utf8');
  for (let copy = 0; (statSync(to, { throwIfNoEntry: false })?.size ?? 0) < bytes; copy++) {
    appendFileSync(to, text.replace(/(?<="(?:uuid|parentUuid|id)": ?")/g, `${copy}-`));
  }
}

/** The whole process of the rung hook, each time on a session that it has not seen, and its figure beside the CLI's. */
export default async function bench({ logs, scratch }) {
  const hook = path.join(scratch, 'hook/hook.cjs');
  mkdirSync(path.dirname(hook));
  copyFileSync(path.resolve(import.meta.dirname, '../../dist/hook.js'), hook);
  let sessions = 0;
  const run = (agent, file) => {
    const input = JSON.stringify({
      session_id: `s${sessions++}`,
      transcript_path: file,
      hook_event_name: 'UserPromptSubmit',
    });
    return isolatedNode([hook, agent, 'rungs'], scratch, input).stdout;
  };

  const rows = { 'Node alone': { 'median ms': Math.round(timed(() => isolatedNode(['-e', ''], scratch))) } };
  for (const agent of ['claude-code', 'codex']) {
    const files = logs.filter((log) => log.agent === agent).map(({ file }) => file);
    if (files.length === 0) continue;
    const times = files.map((file) => timed(() => run(agent, file)));
    const due = manometer(['status', ...files], scratch).filter(
      ({ tokens, rungs }) => tokens >= (rungs.evict ?? rungs.history ?? Infinity),
    );
    const agrees = due.filter(({ file, tokens, inputLimit }) => {
      const [told, limit] = (run(agent, file).match(/\d+(,\d{3})+/g) ?? []).map((figure) =>
        Number(figure.replaceAll(',', '')),
      );
      return limit === inputLimit && Math.abs(told - tokens) < 0.02 * tokens;
    });
    rows[`${agent}, ${files.length} logs`] = {
      'median ms': Math.round(median(times)),
      'slowest ms': Math.round(Math.max(...times)),
      'within 2% of status': `${agrees.length} of ${due.length}`,
    };

    const large = path.join(scratch, 'large.jsonl');
    for (const bytes of LARGE_BYTES) {
      grow(due[0]?.file ?? files[0], large, bytes);
      if (due.length > 0 && !run(agent, large)) throw new Error(`The hook said nothing on the large ${agent} log.`);
      rows[`${agent}, ${bytes / 2 ** 20} MB`] = { 'median ms': Math.round(timed(() => run(agent, large))) };
    }
    rmSync(large);
  }
  console.table(rows);
}
