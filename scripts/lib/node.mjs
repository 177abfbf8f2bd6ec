import { join } from 'node:path';
import which from 'which';
import { cached } from './cache.mjs';
import { run } from './run.mjs';

const OLDEST_MAJOR = 22;

/** The path of a Node that is new enough for code-server and the agents: the running one, or one from conda-forge. */
export async function modernNode() {
  if (Number.parseInt(process.versions.node, 10) >= OLDEST_MAJOR) return process.execPath;

  const folder = await cached(`node-${OLDEST_MAJOR}`, async (into) => {
    if (!(await which('micromamba', { nothrow: true }))) {
      throw new Error(
        `This step needs Node ${OLDEST_MAJOR} or later, and this is ${process.version}. Either run it with a newer ` +
          `Node (nvm install ${OLDEST_MAJOR}), or put micromamba on the PATH and it will fetch one from conda-forge.`,
      );
    }
    const channel = ['--override-channels', '--channel', 'conda-forge'];
    await run('micromamba', ['create', '--yes', '--prefix', join(into, 'env'), ...channel, `nodejs=${OLDEST_MAJOR}`]);
  });
  return join(folder, 'env', process.platform === 'win32' ? 'node.exe' : 'bin/node');
}
