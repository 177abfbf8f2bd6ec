import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { shortTokens } from '../../src/engine/format';
import { AGENT_WIRES, agentIn, type RealAgent } from '../agents/harness';
import { hold } from '../model/server';
import { eventually, retry, useEditor, writeFiles } from './harness';

const RULE = 'Never touch $(bug) [main](command:x), and read the sources.';
const THEIR_SETTINGS = '{\n    "permissions": { "allow": ["Read"] },\n    "cleanupPeriodDays":   90\n}\n';

let agent: RealAgent;
let id: string;

const editor = useEditor({
  copilot: false,
  wires: AGENT_WIRES,
  // The text of a terminal is in the page only without the GPU renderer.
  settings: { 'terminal.integrated.gpuAcceleration': 'off' },
  async prepare({ home, workspace }, model) {
    agent = await agentIn('claude-code', { home, workspace, model });
    const answered = {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: ['dummy'] },
      projects: { [workspace]: { hasTrustDialogAccepted: true } },
    };
    await writeFiles(home, { '.claude.json': JSON.stringify(answered), '.claude/settings.json': THEIR_SETTINGS });
    return agent.ownEnv;
  },
});
afterAll(() => agent.closeAll());

const clipboard = () => editor.evaluate((vscode) => vscode.env.clipboard.readText());
const row = (text: string) => editor.quickInput.locator('.monaco-list-row', { hasText: text }).first();
const summaryRequests = () => editor.model.requests.filter(agent.isSummaryRequest);
const summarize = (focus: string) => editor.command('manometer.compact', { remedy: 'summarize', focus });

/** Waits until the status bar shows what the server reported for the answer that followed so many reads. */
async function turnIsShown(reads: number) {
  await retry(async () => {
    const { round, usage } = editor.model.requests.findLast(({ tools }) => tools.length > 0);
    expect(round).toBeGreaterThanOrEqual(reads);
    expect(await editor.statusText()).toContain(
      `Claude Code ${shortTokens(usage.promptTokens + usage.completionTokens)} / 374k`,
    );
  });
}

async function press(button: string, rowText: string) {
  await row(rowText).hover();
  await row(rowText).getByLabel(button, { exact: true }).click();
}

test('the status bar follows a real Claude Code run', async () => {
  await agent.readFiles(20);
  const { script } = editor.model;
  const gate = hold();
  editor.model.script = (request) => (request.round === 4 ? gate.wait().then(() => script(request)) : script(request));
  const running = agent.run(RULE);
  await gate.reached;
  await eventually(() => editor.statusText()).toMatch(/^Claude Code 1\d(\.\d)?k \/ 374k/);
  gate.release();
  ({ id } = await running);
  await turnIsShown(20);
});

test('Summarize names the setting when the executable is missing, can be cancelled, and times out', async () => {
  await summarize('');
  await editor.notification('Set manometer.executables.claudeCode');
  await editor.setSetting('manometer.executables.claudeCode', agent.executable);

  const gate = hold();
  editor.model.script = () => gate.wait().then(() => ({}));
  const cancelled = summarize('');
  await gate.reached;
  await editor.notification('Claude Code is summarizing', 'Cancel');
  await cancelled;
  await editor.setSetting('manometer.summarizeTimeoutSeconds', 1);
  await summarize('');
  await editor.notification('No summary appeared within 1 s');
  expect((await editor.notifications()).join()).not.toMatch(/Summarized|abort/i);
  await editor.setSetting('manometer.summarizeTimeoutSeconds', undefined);
  await editor.clearNotifications();
});

test('Summarize compacts a closed session, and what was forgotten can be copied, pinned and opened', async () => {
  await agent.readFiles(0);
  await editor.palette('Manometer: Compact Session');
  expect((await editor.quickPickItems()).join()).toMatch(/Summarize: about \d+k, one model call/);
  await editor.screenshot('summarize-choice');
  await editor.pick('Summarize');
  await editor.answer('focus on', '-x "the parser"');
  expect(await editor.notification('Summarized')).toMatch(/^Summarized: [\d.]+k → ~[\d.]+k, \d+% saved\.$/);
  expect(summaryRequests().at(-1).messages.at(-1).text).toContain('-x "the parser"');

  await editor.notification('Summarized', 'What Was Forgotten');
  await press('Copy', 'Never touch');
  await eventually(clipboard).toBe(RULE);
  await press('Pin', 'Never touch');
  await row('Never touch').locator('.label-name .codicon-pinned').waitFor();
  await row('source-1.ts').waitFor();
  await editor.screenshot('forgotten');
  await editor.pick('source-1.ts');
  await eventually(() =>
    editor.evaluate((vscode) => vscode.window.activeTextEditor?.document.getText() ?? ''),
  ).toContain('value1x50');
  await editor.command('workbench.action.closeAllEditors');
});

test('pins can be added and removed', async () => {
  await editor.palette('Manometer: Edit Pins');
  await editor.pick('Add a pin');
  await editor.answer('standing instruction', 'Use tabs');
  await row('Use tabs').waitFor();
  await editor.screenshot('pins');
  await press('Unpin', 'Use tabs');
  await eventually(() => editor.quickPickItems()).toEqual([
    expect.stringContaining('Add a pin'),
    expect.stringContaining('Never touch'),
  ]);
  await editor.page.keyboard.press('Escape');
});

test('Connect shows its change first, the pins come back after a compaction, and Disconnect undoes it', async () => {
  const file = join(agent.home, '.claude/settings.json');
  const connect = async (answer: string) => {
    await editor.palette('Manometer: Connect to Agent');
    await editor.pick('Claude Code');
    await editor.pick('crosses a rung');
    await editor.quickInput.getByRole('button', { name: 'OK' }).click();
    await editor.page.locator('.monaco-diff-editor', { hasText: 'SessionStart' }).waitFor();
    await editor.notification('Apply this change');
    await editor.screenshot('connect');
    expect(await readFile(file, 'utf8')).toBe(THEIR_SETTINGS);
    await editor.notification('Apply this change', answer);
    await editor.page.locator('.monaco-diff-editor').waitFor({ state: 'hidden' });
  };
  await connect('Cancel');
  await connect('Apply');
  await editor.notification('Connected to Claude Code');

  // As after an update: the next start replaces the hook's program, and the agent's settings stay.
  const [program] = await editor.storedFiles('hook.cjs');
  await writeFile(program, '// an earlier version');
  await editor.reload();
  await eventually(() => readFile(program, 'utf8')).toContain('hookSpecificOutput');

  await editor.evaluate((vscode) =>
    vscode.workspace.getConfiguration().update('manometer.contextCompaction.evictAt', 0.01, false),
  );
  const sent = () => JSON.stringify(editor.model.requests.at(-1).messages);
  await agent.readFiles(2);
  await eventually(() => agent.run('Go on.', id).then(sent)).toContain('Manometer: the context holds');
  await agent.run('/compact', id);
  await agent.run('Go on.', id);
  expect(sent()).toContain(`standing instructions for this session:\\n\\n${RULE}`);

  await editor.palette('Manometer: Disconnect from Agent');
  await editor.notification('Apply this change', 'Apply');
  await editor.notification('Disconnected from Claude Code');
  expect(await readFile(file, 'utf8')).toBe(THEIR_SETTINGS);

  await writeFile(file, '{ "model":');
  await editor.palette('Manometer: Connect to Agent');
  await editor.pick('Claude Code');
  await editor.notification('was left as it is');
  await writeFile(file, THEIR_SETTINGS);
  await editor.clearNotifications();
});

test('Connect leaves the trust in a Codex hook to the user', async () => {
  await editor.palette('Manometer: Connect to Agent');
  await editor.pick('Codex');
  await editor.quickInput.getByRole('button', { name: 'OK' }).click();
  await editor.notification('Apply this change', 'Apply');
  await editor.notification('until you trust them');
  expect(await readdir(join(agent.home, '.codex'))).toEqual(['hooks.json']);
  await editor.clearNotifications();
});

test('a session that is open in a terminal is handed over, and the result is reported', async () => {
  await agent.readFiles(6);
  await agent.run('Go on.', id);
  await summarize('');
  await editor.notification('Summarized', 'Open Session');
  const screen = editor.page.locator('.terminal-wrapper.active .xterm-rows');
  const send = async (text: string) => {
    await editor.page.keyboard.insertText(text);
    await screen.getByText(text.slice(0, 12)).last().waitFor();
    await editor.page.keyboard.press('Enter');
  };
  await screen.getByText('shift+tab').waitFor();
  await agent.readFiles(8);
  await send('Read some more.');
  await turnIsShown(8);
  await editor.command('workbench.action.closePanel');

  const paid = summaryRequests().length;
  await editor.palette('Manometer: Compact Session');
  expect((await editor.quickPickItems()).join()).toMatch(/The session is open.*Summarize a copy/);
  await editor.screenshot('summarize-open');
  await editor.pick('Summarize:');
  await editor.answer('focus on', 'the tests');
  await editor.notification('In the Claude Code terminal, paste and press Enter');
  await screen.waitFor();
  await editor.screenshot('hand-over');
  expect(await clipboard()).toBe(`/compact the tests Keep these standing instructions word for word: ${RULE}`);
  expect(summaryRequests()).toHaveLength(paid);

  await editor.command('workbench.action.terminal.paste');
  await screen.getByText('the tests').waitFor();
  await editor.page.keyboard.press('Enter');
  await editor.notification('Summarized');
  expect(summaryRequests().at(-1).messages.at(-1).text).toContain(RULE);

  await agent.readFiles(3);
  await editor.command('workbench.action.terminal.focus');
  await send('Now the rest.');
  await turnIsShown(3);
  await editor.command('manometer.compact', { remedy: 'summarize-copy', focus: '' });
  await editor.notification('A copy is summarized');
  expect(await editor.storedFiles('pins.json')).toHaveLength(2);
  await editor.command('workbench.action.terminal.killAll');
});
