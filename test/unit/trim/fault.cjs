// Preloaded into the CLI. Makes the nth write end as FAULT says: in a kill, or in the error of a full disk.
const fs = require('node:fs');

const [kind, nth] = process.env.FAULT.split(':');
let writes = 0;

for (const [owner, name] of [
  [fs, 'writeFileSync'],
  [fs, 'fsyncSync'],
  [fs.promises, 'rename'],
]) {
  const real = owner[name];
  owner[name] = (...args) => {
    if (++writes !== Number(nth)) return real(...args);
    if (name === 'writeFileSync') real(args[0], args[1].slice(0, args[1].length / 2), args[2]);
    if (kind === 'kill') process.kill(process.pid, 'SIGKILL');
    throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
  };
}
