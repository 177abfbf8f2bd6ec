import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { write } from '../unit/support';
import { eventually, useEditor } from './harness';
import { output, usePanel } from './panel-page';

const LIMITS = { 'claude-opus-4-6': { contextWindow: 200_000, maxOutput: 16_000 } };

const editor = useEditor({
  copilot: false,
  settings: { 'manometer.models': LIMITS, 'manometer.notifications': false },
});
const panel = usePanel(editor);
let main: ReturnType<typeof panel.session>;

function writeCopilotSession(sessionId: string, selectedModel: string, later: [type: string, data: object][] = []) {
  const start = ['session.start', { sessionId, selectedModel, context: { cwd: editor.sandbox.workspace } }];
  const timestamp = new Date().toISOString();
  const rows = [start, ['user.message', { content: 'Hello' }], ...later];
  write(
    `${editor.sandbox.home}/.copilot/session-state/${sessionId}/events.jsonl`,
    rows.map(([type, data], i) => ({ id: `row-${i}`, type, data, timestamp })),
  );
}

test('without a session it says how to get one, and offers the demo', async () => {
  expect(await panel.text('h1')).toBe('No agent session in this workspace yet');
  expect(await panel.seriousFindings()).toEqual([]);
  await panel.button('Show Demo').click();
  await eventually(() => panel.text('header .tag')).toBe('Demo');
});

test('a session shows its gauge, its ladder as advice, and its events', async () => {
  main = panel.session();
  main.turn(20_000, 'Fix the build');
  main.round(100_000);
  main.round(60_000);
  main.round(160_000);
  main.compact(160_000);
  for (let i = 0; i < 10; i++) main.round(40_000 + 5100 * i, output(`output ${i}`, 5000));
  main.round(91_000, output('the heaviest output', 9000), 'Read', {
    file_path: `${editor.sandbox.workspace}/src/a.ts`,
  });
  main.turn(100_000);

  await eventually(() => panel.text('.headline')).toBe('57% 100,100 of 174,000 tokens in the next request');
  await eventually(() => panel.text('#breakdown .section-head')).toContain('100,100');
  expect(await panel.text('h1')).toBe('Fix the build');
  expect(await panel.text('#ladder .section-head')).toContain('Advice only');
  expect(await panel.text('[data-rung=evict]')).toMatch(/^Evict 87,000 Trim would free about [\d.]+k now\. passed$/);
  expect(await panel.text('[aria-current=step]')).toMatch(/^Truncate 139,200 .* in 39.1k$/);
  expect(await panel.text('[data-rung=history]')).toMatch(/^History 151,380 Summarize would free about [\d.]+k now/);
  expect(await panel.text('.event.done')).toContain('160,000 → 40,000 75% saved By Claude Code · automatic');
  expect(await panel.text('.event.inferred')).toMatch(/Inferred .*100,000 → 60,000 40% saved/);
  expect(await panel.text('#heaviest li')).toMatch(/^Read a\.ts · src 8,\d{3}$/);

  const parts = await panel.frame.locator('#breakdown .part .figure').allInnerTexts();
  expect(parts.reduce((sum, figure) => sum + Number(figure.replaceAll(',', '')), 0)).toBe(100_100);
});

test('an update keeps the scroll position, the focus and what is unfolded', async () => {
  await panel.frame.getByText('How this was measured').click();
  const item = await panel.frame.locator('#heaviest button').first().elementHandle();
  await item.focus();
  const top = () => item.evaluate((element) => element.closest('section').getBoundingClientRect().top);
  const before = await top();
  expect(await panel.frame.evaluate(() => scrollY)).toBeGreaterThan(0);

  main.round(100_200, output('a heavier output', 12_000));
  main.turn(112_000);
  await eventually(() => panel.text('.headline')).toContain('112,100');
  expect(await item.evaluate((element) => element.matches(':focus') && element.matches('li:nth-child(2) > *'))).toBe(
    true,
  );
  expect(await top()).toBeCloseTo(before, -1);
  expect(await panel.text('#diagnostics[open]')).toContain('Anchor 112,000, reported by the provider');
});

test('the keyboard reaches every control, and moves along the timeline by call and by event', async () => {
  const { keyboard } = editor.page;
  const spoken = async (key: string) => {
    await keyboard.press(key);
    return panel.frame.getByRole('slider').getAttribute('aria-valuetext');
  };
  await panel.frame.getByLabel('Session', { exact: true }).focus();
  await keyboard.press('Tab');
  expect(await panel.text(':focus')).toBe('Compact');
  expect(await spoken('Tab')).toMatch(/^Next request: ~112,100 tokens/);
  expect(await spoken('ArrowLeft')).toMatch(/^Call 18: 112,000 tokens · \+11,800/);
  expect(await spoken('PageUp')).toMatch(/^Call 5: .*Summary 160,000 → 40,000, 75% saved/);
  expect(await spoken('Home')).toMatch(/^Call 1: 20,000 tokens/);
  for (let i = 0; i < 11; i++) await keyboard.press('Tab');
  expect(await panel.text(':focus')).toBe('Show what was forgotten');
  await keyboard.press('Tab');
  expect(await panel.text(':focus')).toBe('How this was measured');
});

test('the pointer reads the timeline too', async () => {
  const marker = await panel.frame.locator('.marker.inferred .head').boundingBox();
  await panel.frame.getByRole('slider').scrollIntoViewIfNeeded();
  const chart = await panel.frame.getByRole('slider').boundingBox();
  await editor.page.mouse.move(marker.x + marker.width / 2, chart.y + chart.height / 2);
  await eventually(() => panel.text('.readout')).toMatch(/^Call 3: .*Unexplained fall/);
});

test('Compact offers the remedies for the session on screen, with the figure that the ladder gave', async () => {
  await panel.button('Compact').press('Enter');
  await eventually(() => editor.quickInput.innerText()).toMatch(/Compact Claude Code: Fix the build.*Summarize/s);
  const [, left] = /Summarize: about (\d+)k/.exec(await editor.quickInput.innerText());
  expect(await panel.text('[data-rung=history]')).toContain(`would free about ${112 - Number(left)}.1k`);
  await editor.command('workbench.action.closeQuickOpen');
  await editor.quickInput.waitFor({ state: 'hidden' });
});

test.each(['light', 'high-contrast', 'high-contrast-light', 'dark'] as const)(
  'axe finds nothing serious in the %s theme',
  async (theme) => {
    await editor.setTheme(theme);
    await panel.frame.locator(`body[data-vscode-theme-kind=vscode-${theme}]`).waitFor();
    expect(await panel.seriousFindings()).toEqual([]);
    await editor.screenshot(`panel-${theme}`);
  },
);

test.each([320, 700, 1400])('nothing sticks out at %i pixels', async (width) => {
  const frame = await panel.frame.frameElement();
  await frame.evaluate((element, width) => element.style.setProperty('width', `${width}px`), width);
  const outside = () =>
    [...document.querySelectorAll('main *')]
      .map((element) => ({ box: element.getBoundingClientRect(), html: element.outerHTML.slice(0, 80) }))
      .filter(({ box }) => box.width > 0 && (box.left < 0 || box.right > document.documentElement.clientWidth))
      .map(({ html }) => html);
  await eventually(() => panel.frame.evaluate(() => innerWidth)).toBe(width);
  await eventually(() => panel.frame.evaluate(outside)).toEqual([]);
  await frame.evaluate((element) => element.style.setProperty('width', '100%'));
});

test('an event card links to what was forgotten', async () => {
  await panel.button('Show what was forgotten').click();
  await eventually(() => editor.quickInput.innerText()).toContain('Forgotten at 160k → 40k');
  await editor.command('workbench.action.closeQuickOpen');
  await editor.quickInput.waitFor({ state: 'hidden' });
});

test('an item opens read-only, beside the panel', async () => {
  await panel.frame.locator('#heaviest button').first().press('Enter');
  await eventually(panel.activeDocument).toMatchObject({
    scheme: 'manometer',
    text: output('a heavier output', 12_000),
  });
  await editor.command('type', { text: 'typed' });
  expect((await panel.activeDocument()).text).not.toContain('typed');
  expect(await panel.frame.locator('#heaviest').isVisible()).toBe(true);
  await editor.command('workbench.action.closeActiveEditor');
});

test('a sub-agent is listed under its parent, and can be picked', async () => {
  panel.session().turn(30_000, 'Write the docs');
  panel.session({ parent: main }).turn(12_000, 'Search the tests');
  await eventually(() => panel.frame.locator('option').allTextContents()).toEqual([
    'Follow my latest session',
    expect.stringMatching(/^Claude Code · Write the docs/),
    expect.stringMatching(/^Claude Code · Fix the build/),
    expect.stringMatching(/↳ Sub-agent · Search the tests/),
  ]);
  await panel.frame.locator('select').selectOption({ index: 3 });
  await eventually(() => panel.text('#breakdown .section-head')).toContain('12,100 tokens');
  expect(await panel.button('Compact').count()).toBe(0);
  await panel.frame.locator('select').selectOption({ index: 0 });
  await eventually(() => panel.text('h1')).toBe('Write the docs');
  main.turn(113_000);
  await eventually(() => panel.text('h1')).toBe('Fix the build');
});

test('it catches up after being hidden, and comes back after a reload where it was', async () => {
  await panel.frame.evaluate(
    () => new Promise((resolve) => [addEventListener('scrollend', resolve), scrollTo({ top: 123 })].length),
  );
  await editor.command('workbench.action.files.newUntitledFile');
  await eventually(() => panel.frame.isDetached()).toBe(true);
  main.turn(115_000);
  await eventually(() => editor.statusText()).toContain('115k');
  await editor.command('workbench.action.closeActiveEditor');
  await panel.show();
  await eventually(() => panel.text('#breakdown .section-head')).toContain('115,100');

  await editor.reload();
  panel.frame = await editor.webview();
  await eventually(() => panel.text('#breakdown .section-head')).toContain('115,100');
  await eventually(() => panel.frame.evaluate(() => Math.round(scrollY))).toBe(123);
});

test('running, failed and cancelled events say so, and the oldest are shown on request', async () => {
  const start = ['session.compaction_start', { currentTokens: 100_000 }];
  const done = ['session.compaction_complete', { success: true, summaryContent: 'The build was fixed.' }];
  const failed = ['session.compaction_complete', { success: false, statusCode: 503 }];
  const earlier = Array.from({ length: 11 }, () => [start, done]).flat();
  writeCopilotSession('events', 'gpt-5.5', [...earlier, start, failed, start, ['session.resume', {}], start]);

  await eventually(() => panel.text('#events .section-head')).toContain('14 events');
  expect(await panel.text('.event.running')).toContain('100,000 Running');
  expect(await panel.text('.event.cancelled')).toContain('100,000 Cancelled');
  expect(await panel.text('.event.failed')).toMatch(/100,000 Failed .* HTTP 503$/);
  expect(await panel.frame.locator('.event:not(.done) button').count()).toBe(0);
  expect(await panel.seriousFindings()).toEqual([]);
  await panel.frame.locator('.event.running').scrollIntoViewIfNeeded();
  await editor.screenshot('panel-outcomes');

  expect(await panel.frame.locator('.event').count()).toBe(12);
  await panel.button('Show all 14').press('Enter');
  await eventually(() => panel.frame.locator('.event').count()).toBe(14);
});

describe('each state has the button that fixes it', () => {
  test('a model without a known window', async () => {
    writeCopilotSession('unknown', 'home-made');
    await eventually(() => panel.text('.notice')).toContain('The context window is unknown');
    expect(await panel.text('.headline')).toMatch(/^~[\d,]+ tokens in the next request, estimated$/);
    await panel.frame.locator('.notice').getByRole('button').click();
    await editor.answer('context window', '100k');
    await editor.answer('max output', '');
    await eventually(() => panel.text('.notice')).toContain('Layer 1 is unconfigured');
    expect(await panel.text('[data-rung=history] .figure')).toBe('55,500');
  });

  test('a wrong setting, and a log that was deleted', async () => {
    main.turn(116_000);
    await eventually(() => panel.text('#breakdown .section-head')).toContain('116,100');
    await editor.setSetting('manometer.contextCompaction.evictAt', 0.9);
    rmSync(main.file);
    await eventually(() => panel.frame.locator('.notice.error').allTextContents()).toEqual([
      expect.stringMatching(/^This is the last good reading.*Show Log$/),
      expect.stringMatching(/^A setting is wrong.*evictAt.*Open Settings$/),
    ]);
    expect(await panel.text('.headline')).toContain('116,100');
    expect(await panel.seriousFindings()).toEqual([]);
    await editor.clearNotifications();
    await panel.button('Open Settings').click();
    await editor.page.locator('.settings-editor').waitFor();
    await editor.command('workbench.action.closeActiveEditor');
    await panel.show();
  });
});

test('the content security policy was never violated, and does stop an inline script', async () => {
  expect(panel.violations).toEqual([]);
  await panel.frame.evaluate(() =>
    document.body.insertAdjacentHTML('beforeend', '<p onclick="this.remove()">inline</p>'),
  );
  await panel.frame.getByText('inline', { exact: true }).dispatchEvent('click');
  await eventually(() => panel.violations).toHaveLength(1);
});
