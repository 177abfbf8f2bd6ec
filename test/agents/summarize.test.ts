import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { planHandOver } from '../../src/summarize/hand-over';
import { expectSummary, summarize } from '../../src/summarize/summarize';
import { SessionOpenError } from '../../src/summarize/summarizer';
import { SUMMARIZERS } from '../../src/summarize/summarizers';
import { hold } from '../model/server';
import { SUMMARY, startAgent } from './harness';
import { readingOf } from './harness/manometer';

const FOCUS = `--help the "parser's" 100% $(echo x > ran) \`echo x > ran\` & %PATH%\nand its tests`;

const ENTITIES = { quot: '"', apos: "'", gt: '>', amp: '&' };

async function withSession(name) {
  const agent = await startAgent(name);
  await agent.readFiles(3);
  const session = await agent.run('Read the sources.');
  const eventsOf = (id) => readingOf(agent, agent.logOf(id)).events;
  const run = ({ signal, ...options } = {}) => {
    const launch = { executable: agent.executable, cwd: agent.workspace, env: agent.env, signal };
    return summarize(SUMMARIZERS[name].headless, { session, focus: FOCUS, fork: false, launch, eventsOf, ...options });
  };
  // Copilot CLI escapes the focus for XML.
  const lastPrompt = () =>
    agent.model.requests
      .at(-1)
      .messages.map(({ text }) => text)
      .join('\n')
      .replace(/&(quot|apos|gt|amp);/g, (_, name) => ENTITIES[name]);
  return { agent, session, eventsOf, run, lastPrompt };
}

describe.each(['claude-code', 'codex', 'copilot-cli'])('%s', (name) => {
  const summarizer = SUMMARIZERS[name];

  test('a closed session is summarized in one call with the focus as written, and resumes from the summary', async () => {
    const { agent, session, run, lastPrompt } = await withSession(name);
    const earlier = agent.model.requests.length;
    expect(await run()).toMatchObject({ id: session.id, event: { kind: 'history', outcome: 'done' } });
    expect(agent.model.requests.slice(earlier).map(agent.isSummaryRequest)).toEqual([true]);
    expect(lastPrompt()).toContain(FOCUS);
    expect(existsSync(join(agent.workspace, 'ran'))).toBe(false);
    expect(await summarizer.headless.holderOf(session)).toBeUndefined();

    await agent.run('Go on.', session.id);
    expect(lastPrompt()).toContain(SUMMARY);
  });

  test('an open session costs nothing, and the hand-over ends when its own process has compacted', async () => {
    const { agent, session, eventsOf, run, lastPrompt } = await withSession(name);
    const open = await agent.open(session.id);
    await open.send('Go on.');
    const earlier = agent.model.requests.length;
    await expect(run()).rejects.toThrow(SessionOpenError);
    expect(agent.model.requests).toHaveLength(earlier);

    const nextSummary = expectSummary(eventsOf, session.id);
    await expect(nextSummary(AbortSignal.abort())).rejects.toThrow();
    await open.send(planHandOver(summarizer, await summarizer.headless.holderOf(session), FOCUS).clipboard);
    expect(lastPrompt().includes(FOCUS.replace('\n', ' '))).toBe(summarizer.commandTakesFocus);
    expect(await nextSummary(AbortSignal.timeout(30_000))).toMatchObject({ outcome: 'done' });
    await open.send('Go on again.');
    expect(lastPrompt()).toContain(SUMMARY);
  });

  test('cancel, a time-out and a refusing model report no summary, and leave the session whole', async () => {
    const { agent, session, eventsOf, run, lastPrompt } = await withSession(name);
    const gate = hold();
    agent.model.script = () => gate.wait().then(() => ({}));
    const cancel = new AbortController();
    const cancelled = run({ signal: cancel.signal });
    await gate.reached;
    cancel.abort();
    await expect(cancelled).rejects.toMatchObject({ name: 'AbortError' });
    await expect(run({ signal: AbortSignal.timeout(1000) })).rejects.toMatchObject({ name: 'TimeoutError' });

    agent.model.script = () => ({ error: { status: 400, message: 'Out of credit.' } });
    await expect(run()).rejects.toThrow(/did not compact.*(Out of credit|400)/);
    expect(eventsOf(session.id).filter(({ outcome }) => outcome === 'done')).toEqual([]);

    await agent.readFiles(0);
    await agent.run('Go on.', session.id);
    expect(lastPrompt()).toContain('value1x50');
  });
});

test.each(['claude-code', 'codex'])(
  '%s: a copy of an open session is summarized, and the original stays',
  async (name) => {
    const { agent, session, run, lastPrompt } = await withSession(name);
    const open = await agent.open(session.id);
    await open.send('/compact');
    await agent.readFiles(2);
    await open.send('Go on.');
    const copy = await run({ fork: true });
    expect(copy.id).not.toBe(session.id);
    expect(await readFile(session.file, 'utf8')).not.toContain('and its tests');
    expect(readingOf(agent, session.file).events).toHaveLength(1);
    expect(copy.event.at).toBeGreaterThan(readingOf(agent, session.file).events[0].at);

    await agent.run('Go on in the copy.', copy.id);
    expect(lastPrompt()).toContain(SUMMARY);
  },
);
