import path from 'node:path';
import type { Browser } from 'playwright-core';
import { pageHtml } from '../../src/editor/panel/page';
import { describeThread } from '../../src/engine/detail';
import { DEFAULT_SETTINGS } from '../../src/engine/settings';
import { describeLog } from '../../src/logs/describe';
import { LogFile } from '../../src/logs/log-file';

/** Reads a log as the worker does. Each call of the result takes what is new, and makes the page's state. */
export function follow(file: string, home: string) {
  const logFile = new LogFile(file, { place: { home, env: {}, platform: process.platform, folders: [] } });
  return () => {
    const log = logFile.read();
    const session = describeLog(file, log, DEFAULT_SETTINGS);
    const start = performance.now();
    const detail = describeThread(log.thread, session.reading, DEFAULT_SETTINGS);
    return {
      describeMs: performance.now() - start,
      state: { choices: [], canTrim: true, settingProblems: [], session, detail },
    };
  };
}

/** The built page in plain Chromium. `paint` gives it a state, and resolves to the time until that frame is done. */
export async function openPage(browser: Browser, dist: string, width: number) {
  const page = await browser.newPage({ viewport: { width, height: 900 } });
  await page.route('**/*', (route) => {
    const name = new URL(route.request().url()).pathname.slice(1);
    const html = pageHtml({ script: 'panel.js', style: 'panel.css' });
    return route.fulfill(name ? { path: path.join(dist, name) } : { contentType: 'text/html', body: html });
  });
  await page.addInitScript('window.acquireVsCodeApi = () => ({ postMessage() {}, getState() {}, setState() {} })');
  await page.goto('http://localhost/');
  const paint = (state: unknown) =>
    page.evaluate(async (data) => {
      const start = performance.now();
      dispatchEvent(new MessageEvent('message', { data: structuredClone(data) }));
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      const ms = performance.now() - start;
      if (!document.querySelector('.chart .reported')) throw new Error('The frame has no timeline.');
      return ms;
    }, state);
  return { page, paint };
}
