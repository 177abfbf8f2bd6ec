import { join } from 'node:path';
import type { Frame, Page } from 'playwright-core';
import { expect, vi } from 'vitest';
import { CHECKOUT, EXTENSION_ID } from '../../../scripts/lib/vsix.mjs';
import { PATIENCE_MS } from './browser.mjs';

const PATIENT = { timeout: PATIENCE_MS, interval: 100 };

/** `expect.poll` with time enough for a busy machine: `await eventually(() => editor.statusText()).toContain('%')`. */
export const eventually = <T>(read: () => T) => expect.poll(read, PATIENT);

/** Retries `attempt` until it stops throwing, and resolves to its result. */
export const retry = <T>(attempt: () => T | Promise<T>) => vi.waitFor(attempt, PATIENT);

const squeeze = (text: string) => text.replace(/\s+/g, ' ').trim();

/** What a person sees and does in the window. */
export class Workbench {
  constructor(readonly page: Page) {}

  get statusItem() {
    return this.page.locator(`.statusbar-item[id^="${EXTENSION_ID}"]`);
  }

  async statusText() {
    return squeeze(await this.statusItem.innerText());
  }

  /** What a screen reader says. */
  statusLabel() {
    return this.statusItem.locator('a').first().getAttribute('aria-label');
  }

  private get tooltip() {
    return this.page.locator('.monaco-hover.workbench-hover');
  }

  /** Hovers over the status bar item, and leaves its tooltip open. */
  async openTooltip() {
    await retry(async () => {
      await this.closeTooltip();
      await this.statusItem.hover();
      await this.tooltip.waitFor({ timeout: 3000 });
    });
    return this.tooltip;
  }

  /** A tooltip that is redrawn just as the pointer leaves stays open, until the pointer has entered and left it. */
  async closeTooltip() {
    await retry(async () => {
      if (await this.tooltip.isVisible()) await this.tooltip.hover({ timeout: 1000 });
      await this.page.mouse.move(0, 0);
      await this.tooltip.waitFor({ state: 'hidden', timeout: 1000 });
    });
  }

  async tooltipText() {
    const text = await retry(async () => (await this.openTooltip()).innerText({ timeout: 3000 }));
    await this.closeTooltip();
    return squeeze(text);
  }

  /** Runs a command by its title, such as "Manometer: Show Panel". */
  async palette(title: string) {
    await this.page.keyboard.press('F1');
    await this.quickInput.locator('input[type=text]').fill(`>${title}`);
    await this.pick(title);
  }

  get quickInput() {
    return this.page.locator('.quick-input-widget');
  }

  private get quickPickRows() {
    return this.quickInput.locator('.quick-input-list .monaco-list-row:visible');
  }

  async quickPickItems() {
    await this.quickPickRows.first().waitFor();
    return (await this.quickPickRows.allInnerTexts()).map(squeeze);
  }

  async pick(text: string | RegExp) {
    await this.quickPickRows.filter({ hasText: text }).first().click();
  }

  /** Answers an input box. `prompt` is a part of its title or message, to tell it from the one before. */
  async answer(prompt: string | RegExp, text: string) {
    const input = this.quickInput.filter({ hasText: prompt }).locator('input[type=text]');
    await input.fill(text);
    await input.press('Enter');
  }

  private get toasts() {
    return this.page.locator('.notification-toast .notification-list-item');
  }

  /** The messages on screen now. */
  async notifications() {
    return (await this.toasts.locator('.notification-list-item-message').allInnerTexts()).map(squeeze);
  }

  /** Waits for a notification, presses `button` if one is named, and resolves to its message. */
  async notification(text: string | RegExp, button?: string) {
    const toast = this.toasts.filter({ hasText: text }).first();
    const message = await toast.locator('.notification-list-item-message').innerText();
    if (button) await toast.getByRole('button', { name: button, exact: true }).click();
    return squeeze(message);
  }

  /** Waits for a modal dialog, presses `button`, and resolves to the dialog's text. */
  async dialog(button: string) {
    const box = this.page.locator('.monaco-dialog-box');
    const text = await box.innerText();
    await box.getByRole('button', { name: button, exact: true }).click();
    return squeeze(text);
  }

  /** The frame with the content of the visible webview. */
  webview(): Promise<Frame> {
    return retry(async () => {
      const outer = await this.page.locator('iframe.webview.ready:visible').last().elementHandle();
      const inner = await (await outer?.contentFrame())?.locator('#active-frame').elementHandle({ timeout: 3000 });
      const frame = await inner?.contentFrame();
      if (!frame) throw new Error('No webview is showing.');
      return frame;
    });
  }

  /** Writes `test-results/NAME.png`. */
  async screenshot(name: string) {
    const path = join(CHECKOUT, 'test-results', `${name.replace(/[^\w-]+/g, '-').slice(0, 100)}.png`);
    await this.page.screenshot({ path });
    return path;
  }
}
