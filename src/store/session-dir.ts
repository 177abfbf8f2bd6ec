import { createHash } from 'node:crypto';
import path from 'node:path';

export function sessionsDir(storage: string): string {
  return path.join(storage, 'sessions');
}

/** Holds what is stored for one session. A key comes from a log, so an unusual one is hashed before it is a path. */
export function sessionDir(storage: string, key: string): string {
  const isPlain = /^[a-z-]+:[\w-]{1,100}$/.test(key);
  return path.join(
    sessionsDir(storage),
    isPlain ? key.replace(':', '.') : createHash('sha256').update(key).digest('hex'),
  );
}
