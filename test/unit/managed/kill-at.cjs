// Preloaded into a process, kills it just before the file system call that KILL_AT numbers.
const fs = require('node:fs');

let left = Number(process.env.KILL_AT);
for (const api of [fs, fs.promises]) {
  for (const name of ['mkdir', 'open', 'write', 'rename', 'rmdir'].flatMap((call) => [call, `${call}Sync`])) {
    const original = api[name];
    if (!original) continue;
    api[name] = (...args) => {
      if (left-- === 0) process.kill(process.pid, 'SIGKILL');
      return original(...args);
    };
  }
}
