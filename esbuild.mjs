import { build } from 'esbuild';

const common = { absWorkingDir: import.meta.dirname, bundle: true, minify: true, outdir: 'dist', logLevel: 'warning' };

await build({
  ...common,
  entryPoints: { extension: 'src/extension.ts' },
  platform: 'node',
  target: 'node20',
  external: ['vscode'],
});
