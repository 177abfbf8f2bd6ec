// Takes the README's pictures in real VS Code. The editor tests' harness needs Vitest around it.
import { startVitest } from 'vitest/node';
import { CHECKOUT } from './lib/vsix.mjs';

const TIMEOUT_MS = 300_000;

await startVitest('test', [], {
  root: CHECKOUT,
  config: false,
  watch: false,
  include: ['test/editor/screenshots.ts'],
  globalSetup: 'test/editor/setup.ts',
  testTimeout: TIMEOUT_MS,
  hookTimeout: TIMEOUT_MS,
});
