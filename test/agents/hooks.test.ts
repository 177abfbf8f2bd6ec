import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CHECKOUT } from '../../scripts/lib/vsix.mjs';
import { readSettings, withHooks, writeSettings } from '../../src/hook/connection';
import { HOOK_HOSTS, HOOKS } from '../../src/hook/kinds';
import { entriesFor, installLauncher } from '../../src/hook/launcher';
import { saveHookSettings } from '../../src/hook/settings';
import { updatePins } from '../../src/store/pins';
import { startAgent } from './harness';

const PIN = 'Never touch "main".\nAsk first.';
/** The input limit is then 34,000, and the evict rung 17,000. */
const SETTINGS = { 'manometer.models': { '*': { contextWindow: 48_000, maxOutput: 4000 } } };

/** The agent's PATH has no `node`. */
async function connected(name) {
  const agent = await startAgent(name);
  const host = HOOK_HOSTS.find((candidate) => candidate.agent.id === name);
  const storage = join(agent.home, `the user's "storage" $HOME`);
  await installLauncher(storage, join(CHECKOUT, 'dist/hook.js'), process.execPath);
  await saveHookSettings(storage, SETTINGS);
  const settings = await readSettings(host.settingsFile(agent.place));
  const wanted = HOOKS.flatMap((hook) => entriesFor(storage, host, hook));
  await writeSettings(settings, withHooks(settings.text, wanted));
  const sent = (part) => agent.model.requests.at(-1).messages.flatMap(({ text }) => text.match(part) ?? []);
  return { agent, storage, sent };
}

/** Does what a user does under /hooks. */
async function trustHooks(agent) {
  if (agent.id !== 'codex') return;
  const server = agent.start(['app-server']);
  await server.request('initialize', { clientInfo: { name: 'tests', version: '1' } });
  const { data } = await server.request('hooks/list', { cwds: [agent.workspace] });
  await server.end();
  expect(data[0].hooks.map((hook) => hook.trustStatus)).toEqual(['untrusted', 'untrusted']);
  for (const { key, currentHash } of data[0].hooks) {
    await agent.configure(`hooks.state.${JSON.stringify(key)}.trusted_hash = "${currentHash}"`);
  }
}

describe.each(['claude-code', 'codex'])('%s', (name) => {
  test('the model hears of a rung once, and gets the pins after a compaction', async () => {
    const { agent, storage, sent } = await connected(name);
    await trustHooks(agent);
    const session = await agent.open();
    await agent.readFiles(1);
    await session.send('Read the sources.');
    await updatePins(storage, { key: `${name}:${session.id}` }, () => [PIN]);
    expect(sent(/Manometer:/g)).toEqual([]);

    await agent.readFiles(name === 'codex' ? 9 : 6);
    // A real model takes longer to answer than an agent takes to write its log.
    const { script } = agent.model;
    agent.model.script = async (request) => {
      const lastCall = request.messages.findLast(({ toolCallId }) => toolCallId)?.toolCallId ?? '';
      await expect.poll(() => readFile(agent.logOf(session.id), 'utf8'), { timeout: 30_000 }).toContain(lastCall);
      return script(request);
    };
    await session.send('Deploy it.');
    expect(sent(/Manometer:/g)).toHaveLength(name === 'codex' ? 0 : 1);
    await session.send('Go on.');
    await session.send('Go on.');
    expect(sent(/Manometer: .*/g)).toEqual([
      expect.stringMatching(/about [\d,]+ tokens, [56]\d% of the input limit of 34,000/),
    ]);
    expect(sent(/Never touch/g)).toEqual([]);

    await session.send('/compact');
    await session.send('Go on.');
    expect(sent(/The user pinned[\s\S]*Ask first\./g)).toEqual([
      `The user pinned these standing instructions for this session:\n\n${PIN}`,
    ]);
  });

  test("the agent works on when Manometer's files are gone", async () => {
    const { agent, storage, sent } = await connected(name);
    await trustHooks(agent);
    await rm(storage, { recursive: true });
    await agent.readFiles(1);
    await agent.run('Read the sources.');
    expect(sent(/value1x50/g)).toHaveLength(1);
    expect(sent(/manometer-hook/g)).toEqual([]);
  });
});

test("Claude Code runs a handler's `args` without a shell, which the hooks rely on in Windows", async () => {
  const agent = await startAgent('claude-code');
  const handler = { type: 'command', command: '/bin/echo', args: ['two  spaces; $HOME'] };
  const settings = await readSettings(HOOK_HOSTS[0].settingsFile(agent.place));
  await writeSettings(settings, withHooks('', [{ event: 'UserPromptSubmit', handler }]));
  await agent.run('Hello.');
  expect(JSON.stringify(agent.model.requests.at(-1).body)).toContain('two  spaces; $HOME');
});
