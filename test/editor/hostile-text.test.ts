import { beforeAll, describe, expect, test } from 'vitest';
import { cli } from '../unit/support';
import { eventually, retry, useEditor } from './harness';
import { output, usePanel } from './panel-page';

const editor = useEditor({ copilot: false });
const panel = usePanel(editor);

describe.each([
  ['HTML', '<img src=x onerror=alert(1)><b>b'],
  ['a Markdown link', '`[a](https://a.invalid) **b**'],
  ['a command link', '`[a](command:manometer.showLog)'],
  ['icon syntax', '$(bug) | $(zap~spin)'],
  ['a terminal escape', '\u001b[31mred\u001b]0;title\u0007\u009b2J'],
])('%s in a title, a model, a tool and a summary', (_, hostile) => {
  const shown = hostile.replace(/\p{Cc}+/gu, ' ').trim();
  const visible = (label: string) => label.replaceAll('\u200b', '');
  const ACTIVE = 'img, b, a, .codicon-bug, .codicon-zap';
  let file: string;

  beforeAll(async () => {
    const log = panel.session({ model: hostile });
    file = log.file;
    log.turn(20_000, hostile);
    log.compact(20_000, `${hostile} was asked for.`);
    log.round(21_000, output(hostile, 3000), hostile);
    log.turn(24_000);
    await retry(async () => {
      expect(await panel.text('h1')).toBe(shown);
      expect(await panel.text('#breakdown .section-head')).toContain('24,100');
    });
  });

  test('stays text in the panel and in what it opens', async () => {
    for (const place of ['header p', 'option:nth-child(2)', '#breakdown .tool', '#heaviest .name'])
      expect(await panel.text(place)).toContain(shown);
    expect(await panel.text('#heaviest')).toContain(`Summary ${shown}`);
    expect(await panel.frame.locator('main').locator(ACTIVE).count()).toBe(0);

    await panel.frame.locator('#heaviest button').first().click();
    await eventually(panel.activeDocument).toEqual({
      scheme: 'manometer',
      language: 'plaintext',
      text: output(hostile, 3000),
    });
    expect(await editor.page.locator('.tab .label-name .codicon').count()).toBe(0);
    await editor.command('workbench.action.closeActiveEditor');
  });

  test('stays text in the tooltip', async () => {
    const tooltip = await editor.openTooltip();
    const heading = tooltip.locator('p').first();
    expect((await heading.innerText()).split(shown.replaceAll('`', "'"))).toHaveLength(3);
    expect(await heading.locator(ACTIVE).count()).toBe(0);
    await editor.closeTooltip();
  });

  test.each(['pickSession', 'setModelLimits', 'compact', 'showForgotten'])('stays text in %s', async (command) => {
    const done = editor.command(`manometer.${command}`);
    await editor.quickInput.waitFor();
    await eventually(async () => visible(await editor.quickInput.innerText())).toContain(shown);
    expect(await editor.quickInput.locator('img, b, a[href], .codicon-bug, .codicon-zap').count()).toBe(0);
    await editor.command('workbench.action.closeQuickOpen');
    await done;
    await editor.quickInput.waitFor({ state: 'hidden' });
  });

  test('stays text in the CLI', () => {
    const { stdout } = cli(['status', file], { env: { NO_COLOR: '1' } });
    expect(stdout).toContain(`${shown} · ${shown}`);
    expect(stdout).not.toMatch(/[^\P{Cc}\n]/u);
  });
});

test('none of it ran into the content security policy', () => {
  expect(panel.violations).toEqual([]);
});
