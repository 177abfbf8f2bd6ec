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
      onRealPrograms('editor'),
      // Measures, and asserts nothing: `npm run bench` runs it.
      onRealPrograms('editor', { name: 'editor-timing', include: ['test/bench/editor-timing.ts'] }),
    ],
  },
});
