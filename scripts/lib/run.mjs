import { once } from 'node:events';
import spawn from 'cross-spawn';

/** Runs a program to its end and resolves to its output. A failure carries that output in its message. */
export async function run(command, args, options = {}) {
  const child = spawn(command, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => {
      output += text;
    });
  }
  const [status, signal] = await once(child, 'close');
  if (status !== 0) throw new Error(`${[command, ...args].join(' ')} ended with ${status ?? signal}:\n${output}`);
  return output;
}
