import { readFile, writeFile } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import { findForgotten } from '../../src/engine/forgotten';
import { LogFile } from '../../src/logs/log-file';
import { SUMMARY, startAgent } from './harness';
import { readingOf } from './harness/manometer';

const off = (estimate, actual) => Math.abs(estimate - actual) / actual;
const ordinaryCalls = (agent) =>
  agent.model.requests.filter(
    (request) => request.usage && request.tools.length > 0 && !agent.isSummaryRequest(request),
  );

/** Each makes its agent compact by itself after some twenty reads. */
const SMALL_WINDOW = {
  'claude-code': (agent) =>
    Object.assign(agent.env, { CLAUDE_CODE_AUTO_COMPACT_WINDOW: '100000', CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: '50' }),
  codex: (agent) => agent.configure('model_context_window = 40000'),
  'copilot-cli': (agent) => Object.assign(agent.env, { COPILOT_PROVIDER_MAX_PROMPT_TOKENS: '45000' }),
};

describe.each(Object.keys(SMALL_WINDOW))('%s', (name) => {
  test('the reading matches the server before and after /compact, and lists what was forgotten', async () => {
    const agent = await startAgent(name);
    const sources = await agent.readFiles(12);
    const { id, file } = await agent.run('Read the sources.');
    const reported = () => ordinaryCalls(agent).map((request) => request.usage.promptTokens);

    const first = readingOf(agent, file);
    expect(first).toMatchObject({ basis: 'anchored', anchorTokens: reported().at(-1), events: [] });
    await agent.run('Go on.', id);
    expect(off(first.tokens, reported().at(-1))).toBeLessThan(0.01);
    const before = reported().at(-1);

    await agent.run('/compact', id);
    const compacted = readingOf(agent, file);
    expect(compacted.basis).toBe('estimated');
    expect(compacted.events).toMatchObject([{ kind: 'history', by: 'agent', trigger: 'manual', measured: false }]);
    expect(off(compacted.events[0].before, before)).toBeLessThan(0.1);

    await agent.run('Go on again.', id);
    const after = reported().at(-1);
    expect(after).toBeLessThan(0.8 * before);
    expect(off(compacted.tokens, after)).toBeLessThan(0.25);
    const last = readingOf(agent, file);
    expect(last).toMatchObject({ basis: 'anchored', anchorTokens: after, events: [{ after, measured: true }] });
    expect(last.calls.map((call) => call.promptTokens)).toEqual(reported());

    const items = findForgotten('0', (observer) => new LogFile(file, { place: agent.place, observer }).read());
    const ofKind = (kind) => items.filter((item) => item.kind === kind);
    const sent = JSON.stringify(agent.model.requests.at(-1).body);
    expect(ofKind('summary')).toMatchObject([{ text: expect.stringContaining(SUMMARY) }]);
    expect(ofKind('file').map(({ label }) => label)).toEqual(
      sources.filter((_, n) => !sent.includes(`value${n + 1}x50`)),
    );
    expect(ofKind('user').some(({ text }) => text.includes('Read the sources.'))).toBe(
      !sent.includes('Read the sources.'),
    );
  });

  test("the reading follows the agent's automatic compaction, which comes where it said", async () => {
    const agent = await startAgent(name);
    await SMALL_WINDOW[name](agent);
    await agent.readFiles(26);
    const { file } = await agent.run('Read the sources.');

    const reported = ordinaryCalls(agent).map((request) => request.usage.promptTokens);
    const fall = reported.findIndex((tokens, n) => tokens < reported[n - 1]);
    const reading = readingOf(agent, file);
    expect(reading.calls.map((call) => call.promptTokens)).toEqual(reported);
    expect(reading).toMatchObject({ basis: 'anchored', anchorTokens: reported.at(-1) });
    expect(reading.events).toMatchObject([
      { trigger: 'automatic', inferred: false, after: reported[fall], measured: true },
    ]);
    expect(off(reading.agentCompactsAt.tokens, reported[fall - 1])).toBeLessThan(0.12);
  });
});

test('the scripted model refuses thinking whose history was edited', async () => {
  const agent = await startAgent('claude-code');
  await agent.readFiles(2);
  const { id, file } = await agent.run('Read the sources.');
  await agent.run('Go on.', id);
  expect(agent.model.requests.filter(({ error }) => error)).toEqual([]);

  await writeFile(file, (await readFile(file, 'utf8')).replaceAll('value1x50', 'edited'));
  await agent.run('Go on.', id);
  expect(agent.model.requests.map(({ error }) => error?.code)).toContain('edited_thinking');
});
