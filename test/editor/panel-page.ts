import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Frame } from 'playwright-core';
import { beforeAll, expect } from 'vitest';
import { claudeSession } from '../monitor/sessions.mjs';
import type { Editor } from './harness';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
/** VS Code's own pages have policies too. Only the panel's has a UUID for a nonce, or falls back to `'none'`. */
const VIOLATION = /Content.Security.Policy.*('nonce-[\da-f-]{36}'|'none')/is;

/** A tool's output of about `tokens` that begins with `name`. */
export const output = (name: string, tokens: number) => `${name}\n${'one line of output\n'.repeat(tokens / 6)}`;

/** Opens the panel before the enclosing suite. */
export function usePanel(editor: Editor) {
  const panel = {
    frame: undefined as Frame,
    /** What the browser has said about the content security policy. */
    violations: [] as string[],

    async show() {
      await editor.command('manometer.showPanel');
      panel.frame = await editor.webview();
      await panel.frame.locator('h1').waitFor();
    },
    session: (options = {}) => claudeSession({ home: editor.sandbox.home, cwd: editor.sandbox.workspace, ...options }),
    text: async (selector: string) => (await panel.frame.locator(selector).first().innerText()).replace(/\s+/g, ' '),
    button: (name: string) => panel.frame.getByRole('button', { name, exact: true }),
    activeDocument: () =>
      editor.evaluate((vscode) => {
        const document = vscode.window.activeTextEditor?.document;
        return { scheme: document?.uri.scheme, language: document?.languageId, text: document?.getText() ?? '' };
      }),
    async seriousFindings() {
      await panel.frame.evaluate(AXE);
      const { violations, passes } = await panel.frame.evaluate(() => globalThis.axe.run(document, { iframes: false }));
      expect(passes.map(({ id }) => id)).toContain('color-contrast');
      return violations
        .filter(({ impact }) => impact === 'serious' || impact === 'critical')
        .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
    },
  };
  beforeAll(async () => {
    editor.page.on('console', (message) => VIOLATION.test(message.text()) && panel.violations.push(message.text()));
    // A closed picker hands the focus to the webview by a message, which may arrive after the next picker has opened.
    await editor.setSetting('workbench.quickOpen.closeOnFocusLost', false);
    await panel.show();
  });
  return panel;
}
