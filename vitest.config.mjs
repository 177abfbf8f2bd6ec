import { defineConfig } from 'vitest/config';

const MINUTE_MS = 60_000;

/** Suites that start real programs run one file at a time, because each file keeps a core busy. */
const onRealPrograms = (name, overrides) => ({
  test: {
    name,
    include: [`test/${name}/**/*.test.ts`],
    globalSetup: `test/${name}/setup.ts`,
    fileParallelism: false,
    testTimeout: 5 * MINUTE_MS,
    hookTimeout: 5 * MINUTE_MS,
    ...overrides,
  },
});

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/unit/**/*.test.ts'],
          globalSetup: 'test/unit/setup.ts',
          testTimeout: MINUTE_MS,
        },
      },
      onRealPrograms('agents'),
      // code-server does not run on Windows, which leaves the extension-host suite in desktop VS Code.
      onRealPrograms('editor', process.platform === 'win32' && { include: ['test/editor/host.test.ts'] }),
      // Measures, and asserts nothing: `npm run bench` runs it.
      onRealPrograms('editor', { name: 'editor-timing', include: ['test/bench/editor-timing.ts'] }),
    ],
  },
});
