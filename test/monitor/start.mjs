import path from 'node:path';
import { Worker } from 'node:worker_threads';
import { createBirpc } from 'birpc';

const WORKER = path.resolve(import.meta.dirname, '../../dist/worker.js');
const SETTINGS = { layer1Enabled: true, protectedTools: [], models: {} };

/** Runs the built worker as the editor does, on a home of the caller's. */
export function startMonitor({ home, folders, env = {}, script = WORKER }) {
  const workspaceStorage = path.join(home, 'User/workspaceStorage/one/manometer');
  const globalStorage = path.join(home, 'User/globalStorage/manometer');
  const place = { home, env, platform: process.platform, folders, editor: { workspaceStorage, globalStorage } };
  const worker = new Worker(script, { workerData: { place, settings: SETTINGS, workspaceStorage, globalStorage } });
  const sessions = new Map();
  const lines = [];
  const events = {
    sessionsChanged(changed, keys) {
      for (const { reading, ...session } of changed) {
        sessions.set(session.key, {
          ...session,
          reading: { events: sessions.get(session.key)?.reading.events, ...reading },
        });
      }
      for (const key of sessions.keys()) if (!keys.includes(key)) sessions.delete(key);
      worker.emit('changed');
    },
    log: (level, message) => lines.push(`${level} ${message}`),
  };
  const jobs = createBirpc(events, { post: (data) => worker.postMessage(data), on: (fn) => worker.on('message', fn) });

  /** Resolves as soon as `holds` is true of the sessions. */
  const until = (holds) =>
    new Promise((resolve) => {
      const check = () => (holds(sessions) ? resolve() : worker.once('changed', check));
      check();
    });
  return { worker, sessions, lines, jobs, until, workspaceStorage, stop: () => worker.terminate() };
}
