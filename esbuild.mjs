import { build } from 'esbuild';
import { writeNotices } from './scripts/notices.mjs';

const common = {
  absWorkingDir: import.meta.dirname,
  bundle: true,
  minify: true,
  metafile: true,
  outdir: 'dist',
  logLevel: 'warning',
};
/** esbuild copies an external module's namespace for each file that imports it. Through this one, it does so once. */
const vscodeOnce = {
  name: 'vscode-once',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^vscode$/ }, ({ path, namespace }) =>
      namespace === 'once' ? { path, external: true } : { path, namespace: 'once' },
    );
    onLoad({ filter: /^/, namespace: 'once' }, () => ({ contents: "export * from 'vscode';" }));
  },
};
// The CommonJS build of jsonc-parser loads its parts in a way that no bundler can follow.
const node = { ...common, platform: 'node', target: 'node20', mainFields: ['module', 'main'], plugins: [vscodeOnce] };

const results = await Promise.all([
  build({
    ...node,
    entryPoints: {
      extension: 'src/extension.ts',
      features: 'src/editor/features.ts',
      worker: 'src/monitor/worker.ts',
      tokenizer: 'src/tokenizer.ts',
      hook: 'src/hook/main.ts',
    },
  }),
  build({ ...node, entryPoints: { cli: 'src/cli/main.ts' }, banner: { js: '#!/usr/bin/env node' } }),
  build({ ...common, entryPoints: { panel: 'webview/main.tsx' }, target: 'es2022' }),
]);
writeNotices(results.map(({ metafile }) => metafile));
