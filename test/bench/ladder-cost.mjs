import { createRequire } from 'node:module';
import path from 'node:path';
import { npmPackages } from '../../scripts/lib/cache.mjs';

const LANGCHAIN = { langchain: '1.6.16', '@langchain/core': '1.5.7' };
const AGENTS = ['claude-code', 'codex'];
const MODEL = { contextWindow: 200_000, maxOutput: 16_000 };
const LEAST_PEAK_TOKENS = 100_000;
const PRICE = { reused: 0.1, fresh: 1.25 };

export async function printCosts(engine, logs, scratch) {
  const langchain = createRequire(path.join(await npmPackages('langchain', LANGCHAIN), 'index.js'))('langchain');
  const settings = { ...engine.DEFAULT_SETTINGS, models: { '*': MODEL } };
  const budget = engine.resolveBudget({ user: MODEL });
  const place = { home: scratch, env: {}, platform: process.platform, folders: [] };
  const policies = {
    Manometer: (calls) => engine.simulate(calls, budget, settings),
    [`LangChain ${LANGCHAIN.langchain}`]: (calls) => clearToolUses(engine, langchain, calls),
  };
  const rows = {};
  for (const agent of AGENTS) {
    const threads = logs
      .filter((log) => log.agent === agent)
      .map(({ file }) =>
        untilFirstCompaction([...engine.readCalls(file, { place, settings }, engine.countTokens).calls()]),
      )
      .filter((calls) => calls.some(({ reported }) => reported > LEAST_PEAK_TOKENS));
    if (threads.length === 0) continue;
    const plain = threads.map((calls) => cost(unmanaged(engine, calls)));
    for (const [name, policy] of Object.entries(policies)) {
      const runs = [];
      for (const calls of threads) runs.push(await policy(calls));
      const ratios = runs.map((sent, i) => cost(sent) / plain[i]);
      rows[`${agent}, ${name}`] = {
        logs: threads.length,
        cost: round(sum(runs.map(cost)) / sum(plain)),
        'mean of logs': round(sum(ratios) / ratios.length),
        'logs dearer': ratios.filter((ratio) => ratio > 1).length,
        dearest: round(Math.max(...ratios)),
        'largest request': Math.max(...runs.flat().map(({ projected }) => projected)),
      };
    }
  }
  console.log('Simulated input cost, as a share of the unmanaged cost, for a 200,000 window. Logs that pass 100,000');
  console.log(
    `tokens, each up to its first compaction. A reused prefix costs ${PRICE.reused}, the rest ${PRICE.fresh}.`,
  );
  console.log('The agent never reads anything back, and task success is not measured.');
  console.table(rows);
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const round = (number) => Number(number.toFixed(3));

function cost(sent) {
  return sum(
    sent.map(
      ({ projected, reused, summaryTokens = 0 }) =>
        PRICE.reused * reused + PRICE.fresh * (projected - reused + summaryTokens),
    ),
  );
}

/** A compaction shows as a fall of the prompt, whether or not the log records it. */
function untilFirstCompaction(calls) {
  const end = calls.findIndex((call, i) => i > 0 && call.reported < 0.6 * calls[i - 1].reported);
  return end < 0 ? calls : calls.slice(0, end);
}

/** Prices requests that are given as the entries left of each call. */
function priced(engine, calls, requests) {
  const sent = calls.map(({ toolTokens, size, model }, i) => ({
    model,
    entries: requests[i],
    tokens: Math.round(toolTokens + sum(requests[i].map(size))),
  }));
  return sent.map((request, i) => ({
    projected: request.tokens,
    reused: engine.reusedTokens(sent[i - 1], request, calls[i].size),
  }));
}

function unmanaged(engine, calls) {
  const requests = calls.map(({ entries }) => entries);
  return priced(engine, calls, requests);
}

/**
 * The real edit with its defaults. It counts with the sizes that Manometer is given, and what it has cleared stays
 * cleared, which is the cheaper of the two ways to use it.
 */
async function clearToolUses(engine, { ClearToolUsesEdit, AIMessage, HumanMessage, ToolMessage }, calls) {
  const edit = new ClearToolUsesEdit();
  const known = new Map();
  const toMessage = ({ kind, text: content, callId, tool }) => {
    if (kind === 'result') return new ToolMessage({ content, tool_call_id: callId });
    if (kind === 'call') return new AIMessage({ content: '', tool_calls: [{ id: callId, name: tool, args: {} }] });
    return kind === 'assistant' || kind === 'thinking' ? new AIMessage(content) : new HumanMessage(content);
  };
  const requests = [];
  for (const { entries, size, toolTokens } of calls) {
    const callIds = new Set();
    const messages = entries.map((entry) => {
      if (entry.kind === 'call') callIds.add(entry.callId);
      // The edit deletes a result that follows no call, which would put the two lists out of step.
      if (entry.kind === 'result' && !callIds.has(entry.callId)) return new HumanMessage(entry.text);
      return known.get(entry.id) ?? toMessage(entry);
    });
    const current = () =>
      entries.map((entry, i) =>
        messages[i].response_metadata.context_editing?.cleared
          ? { kind: 'result', id: `${entry.id}:cleared`, text: messages[i].content }
          : entry,
      );
    await edit.apply({ messages, countTokens: () => toolTokens + sum(current().map(size)) });
    for (const [i, { id }] of entries.entries()) known.set(id, messages[i]);
    requests.push(current());
  }
  return priced(engine, calls, requests);
}
