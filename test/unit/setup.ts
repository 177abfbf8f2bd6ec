/** The tests of the CLI and the worker run the real bundles. */
export default async function build() {
  await import('../../esbuild.mjs');
}
