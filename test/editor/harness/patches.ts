import type { Page } from 'playwright-core';

type Patch = readonly [from: string, to: string];

/** VS Code shows no toast past the third in 800 ms. A test can be that fast, and would wait for it in vain. */
export const SHOW_EVERY_TOAST: Patch = ['SPAM_PROTECTION={interval:800,', 'SPAM_PROTECTION={interval:-1,'];
export const NEVER_SAVE: Patch = ['BROWSER_DEFAULT_FLUSH_INTERVAL=5*1e3', 'BROWSER_DEFAULT_FLUSH_INTERVAL=36e5'];

/** Changes constants of the workbench on its way to this page. */
export async function patchWorkbench(page: Page, patches: Patch[]) {
  await page.route('**/workbench/workbench.js', async (route) => {
    const response = await route.fetch();
    let body = await response.text();
    for (const [from, to] of patches) {
      const parts = body.split(from);
      if (parts.length !== 2) throw new Error(`Expected ${from} once in the workbench.`);
      body = parts.join(to);
    }
    await route.fulfill({ response, body });
  });
}
