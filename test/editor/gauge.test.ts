import { describe, expect, test } from 'vitest';
import { claudeSession } from '../monitor/sessions.mjs';
import { type Editor, eventually, useEditor } from './harness';

const newSession = ({ sandbox }: Pick<Editor, 'sandbox'>, options = {}) =>
  claudeSession({ home: sandbox.home, cwd: sandbox.workspace, ...options });

describe('in a trusted workspace', () => {
  const editor = useEditor({ copilot: false });
  const status = () => eventually(() => editor.statusText());
  const look = () => editor.statusItem.getAttribute('class');
  let first: ReturnType<typeof claudeSession>;

  test('with no session the gauge is quiet, and a command says why it cannot run', async () => {
    await eventually(() => editor.statusLabel()).toBe('Manometer: no agent session');
    expect(await editor.statusText()).toBe('');
    await editor.palette('Manometer: Compact Session');
    await editor.notification('no agent session in this workspace');
  });

  test('the demo rises, compacts, says that it is a demo, and ends', async () => {
    await editor.palette('Manometer: Show Demo');
    await status().toMatch(/^Demo .* \([6-9]\d%\)/);
    await editor.notification('That was a demo');
    expect(await editor.statusText()).toMatch(/^Demo .* \([123]\d%\)/);
    await (await editor.webview())
      .getByText(/8\d% saved/)
      .first()
      .waitFor();
    await editor.screenshot('demo');
    await editor.notification('That was a demo', 'End Demo');
    await status().toBe('');
    await editor.command('workbench.action.closeAllEditors');
  });

  test('the tooltip gives the arithmetic, with the source of each figure', async () => {
    first = newSession(editor);
    for (const tokens of [20_000, 30_000, 40_000, 50_000]) first.turn(tokens, 'Rename the parser');
    await status().toBe('Claude Code 50.1k / 174k (28%)');
    expect(await editor.statusLabel()).toBe('Manometer: Claude Code, 50,100 of 174,000 tokens, 28 percent');
    const tooltip = await editor.tooltipText();
    for (const part of [
      'claude-opus-4-6',
      'Anchor 50,000 reported by the provider + Tail 100',
      "Context window 200,000 the agent's rules",
      'Safety reserve 10,000 default Input limit 174,000',
      'Evict 87,000 rung Truncate 139,200 rung History 151,380 rung Agent compacts 167,000',
      'About 11 calls left',
    ]) {
      expect(tooltip).toContain(part);
    }
    await editor.openTooltip();
    await editor.screenshot('tooltip');
    await editor.closeTooltip();
  });

  test('the gauge stays with the session that the user last wrote to, until they pick one', async () => {
    const second = newSession(editor);
    second.turn(70_000, 'Write the docs');
    await status().toContain('70.1k');
    first.round(60_000, '');
    newSession(editor, { id: 'a1', parent: second }).turn(11_000, 'Search the tree');
    await eventually(() => editor.log()).toMatch(
      /reported 60000[\s\S]*reported 11000|reported 11000[\s\S]*reported 60000/,
    );
    expect(await editor.statusText()).toContain('70.1k');

    await editor.palette('Manometer: Pick Session');
    await eventually(() => editor.quickPickItems()).toEqual([
      expect.stringContaining('Follow the session I last wrote to'),
      expect.stringMatching(/^Write the docs ?Claude Code · .* · 70.1k \/ 174k \(40%\)/),
      expect.stringMatching(/^Search the tree ?Claude Code sub-agent/),
      expect.stringMatching(/^Rename the parser/),
    ]);
    await editor.screenshot('session-picker');
    await editor.pick('Rename the parser');
    await status().toContain('60.1k');
    second.turn(71_000);
    await eventually(() => editor.log()).toContain('reported 71000');
    expect(await editor.statusText()).toContain('60.1k');
    await editor.palette('Manometer: Pick Session');
    await editor.pick('Follow the session');
    await status().toContain('71.1k');
  });

  test("the colours rise with the ladder, and one notification offers Compact and Don't Show Again", async () => {
    await editor.clearNotifications();
    first.turn(140_000);
    await eventually(look).toContain('warning-kind');
    expect(await editor.notifications()).toEqual([]);
    first.turn(152_000);
    await eventually(look).toContain('error-kind');
    first.turn(155_000);
    await status().toContain('155k');
    expect(await editor.notifications()).toEqual([expect.stringContaining('152k / 174k (87%) in "Rename the parser"')]);
    await editor.screenshot('notification');
    await editor.notification('It compacts by itself at 167k', "Don't Show Again");
    const notifies = (vscode) => vscode.workspace.getConfiguration('manometer').get('notifications');
    await eventually(() => editor.evaluate(notifies)).toBe(false);
  });

  test('Set Model Limits moves the limit, and empty answers give it back', async () => {
    const setLimits = async (window, output) => {
      await (await editor.openTooltip()).getByText('Set Model Limits').click();
      await editor.answer('context window', window);
      await editor.answer('max output', output);
    };
    await setLimits('1M', '32,000');
    await status().toBe('Claude Code 155k / 958k (16%)');
    expect(await editor.tooltipText()).toContain('1,000,000 your setting');
    await setLimits('', '');
    await status().toContain('/ 174k');
  });

  test('rungs out of order get one message that names the setting, and the defaults apply', async () => {
    await editor.clearNotifications();
    await editor.setSetting('manometer.historyCompaction.summarizeAt', 0.75);
    await editor.notification('manometer.historyCompaction.summarizeAt is 0.75');
    expect(await editor.tooltipText()).toMatch(/History 151,380 .* Less than one call left\./);
    await editor.setSetting('manometer.contextCompaction.enabled', false);
    await eventually(() => editor.tooltipText()).toMatch(/174,000 History 130,500/);
    expect((await editor.log()).match(/summarizeAt is 0.75/g)).toHaveLength(1);
  });

  test('the diagnostics hold figures, but no message or path', async () => {
    await editor.command('manometer.copyDiagnostics');
    const copied = await editor.evaluate((vscode) => vscode.env.clipboard.readText());
    expect(JSON.parse(copied).sessions[0]).toMatchObject({ agent: 'claude-code', shown: true, tokens: 155_100 });
    expect(copied).not.toMatch(/parser|\/tmp/);
  });

  test('Delete Stored Data says first what will break, and a worker that dies is replaced', async () => {
    await editor.evaluate(() => {
      process.once('worker', (worker) => worker.once('message', () => worker.terminate()));
    });
    const deleting = editor.command('manometer.deleteStoredData');
    expect(await editor.dialog('Delete')).toContain('All pins are lost');
    await deleting;
    await eventually(() => editor.log()).toContain('The log reader stopped');
    first.turn(156_000);
    await status().toContain('156k');
  });
});

describe('in an untrusted workspace with a full session from before the start', () => {
  const editor = useEditor({
    copilot: false,
    window: 'untrusted',
    prepare: async (sandbox) => void newSession({ sandbox }).turn(160_000),
  });

  test('Manometer only watches, and does not notify', async () => {
    await eventually(() => editor.statusText()).toBe('Claude Code 160k / 174k (92%)');
    await editor.command('manometer.compact');
    await editor.notification('not trusted');
    expect((await editor.notifications()).filter((text) => text.includes('160k'))).toEqual([]);
  });
});
