#!/usr/bin/env node
// Takes the arguments that @vscode/test-electron gives to desktop VS Code, and runs the suite in code-server.
import { parseArgs } from 'node:util';
import { startCodeServer } from '../../../scripts/lib/code-server.mjs';
import { openBrowser } from '../harness/browser.mjs';

const GIVE_UP_MS = 240_000;

const { values, positionals } = parseArgs({ strict: false });
const server = await startCodeServer({
  ...JSON.parse(process.env.MANOMETER_TEST_SERVER),
  // Without the second flag, a released build ignores a test suite named in its address.
  flags: ['--disable-workspace-trust', '--vscode-option=enable-smoke-test-driver'],
});
const { browser, page } = await openBrowser(server);

const errors = [];
process.exitCode = 1;

async function finish(status) {
  process.exitCode = status;
  if (status !== 0) console.error(errors.join('\n'));
  await browser.close();
}

page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
await page.exposeFunction('codeAutomationExit', finish);
browser.on('disconnected', () => server.stop().then(() => process.exit()));
setTimeout(finish, GIVE_UP_MS, 2);

const remote = (key) => [key, `vscode-remote://${new URL(server.url).host}${values[key]}`];
const payload = JSON.stringify([remote('extensionDevelopmentPath'), remote('extensionTestsPath')]);
await page.goto(`${server.url}/?${new URLSearchParams({ folder: positionals[0], payload })}`, { waitUntil: 'commit' });
