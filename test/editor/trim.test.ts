import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { shortTokens } from '../../src/engine/format';
import { loadPins, updatePins } from '../../src/store/pins';
import { AGENT_WIRES, agentIn, type RealAgent } from '../agents/harness';
import { eventually, retry, useEditor, writeFiles } from './harness';

let agent: RealAgent;
const editor = useEditor({
  copilot: false,
  wires: AGENT_WIRES,
  settings: { 'terminal.integrated.gpuAcceleration': 'off' },
  async prepare(sandbox, model) {
    agent = await agentIn('claude-code', { ...sandbox, env: undefined, model });
    // Answers what the terminal interface asks at its first start.
    const answers = {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [agent.ownEnv.ANTHROPIC_API_KEY] },
      projects: { [sandbox.workspace]: { hasTrustDialogAccepted: true } },
    };
    await writeFiles(sandbox.home, { '.claude.json': JSON.stringify(answers) });
    return agent.ownEnv;
  },
});

test('the status bar leads through the preview to a trimmed session, which opens in the agent', async () => {
  await editor.setSetting('manometer.executables.claudeCode', agent.executable);
  await agent.readFiles(20);
  const original = await agent.run('Read the sources.');
  const bytes = readFileSync(original.file);
  const storage = join(editor.sandbox.user, 'globalStorage/manometer.manometer');
  await updatePins(storage, { key: `claude-code:${original.id}`, file: original.file }, () => ['Never push.']);
  const { promptTokens, completionTokens } = agent.model.requests.at(-1).usage;
  const before = shortTokens(promptTokens + completionTokens);
  await eventually(() => editor.statusText()).toContain(`Claude Code ${before}`);

  await (await editor.openTooltip()).getByText('Compact', { exact: true }).click();
  const offer = (await editor.quickPickItems()).find((item) => item.startsWith('Trim'));
  const [, offered] = new RegExp(`^Trim: ${before} → (\\S+), instant, no model call`).exec(offer);
  await editor.screenshot('trim-offer');
  await editor.pick('Trim');

  const title = editor.quickInput.locator('.quick-input-title');
  await eventually(() => title.innerText()).toContain(`→ ${offered}, with the cache rewritten for`);
  const [, kept] = /^Read (source-\d+\.ts)/.exec((await editor.quickPickItems())[0]);
  await editor.pick(kept);
  await eventually(() => title.innerText()).not.toContain(`→ ${offered},`);
  const [, after] = /→ (\S+),/.exec(await title.innerText());
  await editor.quickInput.getByRole('button', { name: 'Show the Text' }).first().click();
  await editor.page.locator('.monaco-editor .view-lines', { hasText: 'combine' }).waitFor();
  await editor.pick('thinking blocks');
  await eventually(() =>
    editor.quickInput
      .getByRole('checkbox', { name: /thinking blocks/ })
      .first()
      .isChecked(),
  ).toBe(true);
  await editor.screenshot('trim-preview');
  await editor.quickInput.getByRole('button', { name: 'OK' }).click();

  expect(await editor.notification('Trimmed into a new session')).toContain(`${before} → ${after}`);
  await eventually(() => editor.statusText()).toContain(`Claude Code ~${after}`);
  await editor.screenshot('trim-done');
  const project = dirname(original.file);
  const copy = readdirSync(project).find((name) => name.endsWith('.jsonl') && name !== basename(original.file));
  const stubs = readFileSync(join(project, copy), 'utf8').match(/\[evicted: [^\]]*\]/g);
  expect(stubs.length).toBeGreaterThan(10);
  expect(stubs.join()).not.toContain(kept);
  expect(readFileSync(original.file).equals(bytes)).toBe(true);
  await eventually(() => loadPins(storage, `claude-code:${basename(copy, '.jsonl')}`)).toEqual(['Never push.']);

  await editor.notification('Trimmed into a new session', 'Open in Claude Code');
  const terminalText = () => editor.page.locator('.xterm-rows').innerText();
  await eventually(terminalText).toMatch(/Read\sthe\ssources/);
  await editor.page.keyboard.type('Go on.');
  await eventually(terminalText).toMatch(/Go\son\./);
  await editor.page.keyboard.press('Enter');
  const resumed = await retry(() => {
    const request = agent.model.requests.findLast(({ tools }) => tools.length > 0);
    expect(JSON.stringify(request.messages)).toContain('[evicted: ');
    return request;
  });
  await eventually(() => editor.statusText()).toContain(`Claude Code ${shortTokens(resumed.promptTokens + 2)} `);
  await editor.screenshot('trim-opened');
});
