import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, test } from 'vitest';
import { EXTENSION_ID } from '../../scripts/lib/vsix.mjs';
import { eventually, useEditor } from '../editor/harness';
import { claudeSession, working } from '../monitor/sessions.mjs';
import { median } from './median.mjs';

const ROUNDS = 40;
const RELOADS = 5;
const SETTLE_MS = 4000;
const PICKERS = ['pickSession', 'compact', 'showForgotten', 'editPins', 'setModelLimits', 'connectAgent'];

async function timed(action) {
  const started = performance.now();
  await action();
  return Math.round(performance.now() - started);
}

async function reportedActivation(editor) {
  await editor.palette('Developer: Show Running Extensions');
  const row = editor.page.locator('.runtime-extensions-editor .monaco-list-row', { hasText: 'Manometer' });
  const ms = Number((await row.innerText()).match(/(\d+) ?ms/)[1]);
  await editor.command('workbench.action.closeAllEditors');
  return ms;
}

describe.each([3, 30])('with a Claude Code log of %i MB', (megabytes) => {
  let next: () => number;
  const editor = useEditor({
    copilot: false,
    settings: { 'manometer.notifications': false },
    async prepare({ home, workspace }) {
      const session = claudeSession({ home, cwd: workspace });
      next = working(session);
      while (statSync(session.file).size < megabytes * 1e6 || next() < 120_000) next();
      return undefined;
    },
  });

  test('times what a user waits for', async () => {
    const figures = {};
    await eventually(() => editor.statusText()).toContain('%');
    await sleep(SETTLE_MS);
    for (const name of PICKERS) {
      figures[`${name}, to its picker`] = await timed(async () => {
        void editor.command(`manometer.${name}`);
        await editor.page.waitForFunction(() => document.querySelector('.quick-input-widget')?.checkVisibility());
        await editor.quickPickItems();
      });
      await editor.page.keyboard.press('Escape');
      await editor.quickInput.waitFor({ state: 'hidden' });
    }
    figures.copyDiagnostics = await timed(() => editor.command('manometer.copyDiagnostics'));
    figures['showPanel, to its breakdown'] = await timed(async () => {
      await editor.command('manometer.showPanel');
      await (await editor.webview()).getByText('Fixed overhead').first().waitFor();
    });
    await sleep(SETTLE_MS);

    await editor.evaluate(() => {
      globalThis.stalls = process.getBuiltinModule('perf_hooks').monitorEventLoopDelay({ resolution: 1 });
      globalThis.stalls.enable();
    });
    const delays = [];
    for (let i = 0; i < ROUNDS; i++) {
      const item = await editor.statusItem.elementHandle();
      const before = await item.textContent();
      delays.push(
        await timed(async () => {
          next();
          await editor.page.waitForFunction(([item, before]) => item.textContent !== before, [item, before]);
        }),
      );
      await sleep(300);
    }
    figures['append to status bar, slowest'] = Math.max(...delays);
    figures['longest stall of the extension host'] = Math.round(
      await editor.evaluate(() => globalThis.stalls.max / 1e6),
    );

    figures['activation while VS Code starts, as it reports it'] = await reportedActivation(editor);
    console.table(figures);
  });
});

// While VS Code starts, the browser and the server keep both cores busy. Activation is therefore held until they rest.
describe('activation', () => {
  const editor = useEditor({
    copilot: false,
    activate: false,
    async prepare({ profile, home, workspace }) {
      claudeSession({ home, cwd: workspace }).turn(20_000);
      const extensions = join(profile, 'extensions');
      const file = join(
        extensions,
        readdirSync(extensions).find((name) => name.startsWith(EXTENSION_ID)),
        'package.json',
      );
      const manifest = JSON.parse(readFileSync(file, 'utf8'));
      const contributes = { ...manifest.contributes, languageModelChatProviders: [] };
      writeFileSync(file, JSON.stringify({ ...manifest, contributes, activationEvents: [] }));
      return undefined;
    },
  });

  test('times it in an editor at rest', async () => {
    const runs = [];
    for (let i = 0; i < RELOADS; i++) {
      await sleep(SETTLE_MS);
      const run = await editor.evaluate(async (vscode, id) => {
        const extension = vscode.extensions.getExtension(id);
        if (extension.isActive) throw new Error('Manometer is active already.');
        const stalls = process.getBuiltinModule('perf_hooks').monitorEventLoopDelay({ resolution: 1 });
        stalls.enable();
        await new Promise((resolve) => setTimeout(resolve, 20));
        const started = performance.now();
        await extension.activate();
        const whole = performance.now() - started;
        await new Promise((resolve) => setTimeout(resolve, 1000));
        return { 'until every feature is registered': whole, 'longest stall': stalls.max / 1e6 };
      }, EXTENSION_ID);
      await editor.reload({ activate: false });
      // VS Code reports only an activation that it started itself.
      await sleep(SETTLE_MS);
      await editor.command('manometer.copyDiagnostics');
      runs.push({ 'as VS Code reports it': await reportedActivation(editor), ...run });
      await editor.reload({ activate: false });
    }
    console.table(
      Object.fromEntries(Object.keys(runs[0]).map((name) => [name, Math.round(median(runs.map((run) => run[name])))])),
    );
  });
});
