import { chromium } from 'playwright-core';
import { chromiumPath } from '../../../scripts/lib/chromium.mjs';

export const PATIENCE_MS = 60_000;

/** A browser that is signed in to code-server and can resolve no other host. */
export async function openBrowser(server, deviceScaleFactor = 1) {
  const browser = await chromium.launch({
    executablePath: await chromiumPath(),
    args: ['--disable-gpu', '--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
  const context = await browser.newContext({
    viewport: { width: 1400, height: 900 },
    deviceScaleFactor,
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  context.setDefaultTimeout(PATIENCE_MS);
  await context.request.post(`${server.url}/login`, { form: { password: server.password }, maxRedirects: 0 });
  return { browser, page: await context.newPage() };
}
