import { executableOf, KINDS } from './harness/kinds';

/** Installs the agents, and builds the bundles that the tests run. */
export default async function setup() {
  await Promise.all([...Object.values(KINDS).map(executableOf), import('../../esbuild.mjs')]);
}
