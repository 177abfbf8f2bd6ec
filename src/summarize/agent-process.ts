import type { ChildProcess } from 'node:child_process';
import { createInterface } from 'node:readline';
import spawn from 'cross-spawn';
import { type Fields, fields, parseJson, text } from '../agents/narrow';

export interface Launch {
  readonly executable: string;
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** Ends the process and all that it started. */
  readonly signal?: AbortSignal;
}

const KEPT_ERROR_CHARACTERS = 2000;
const GRACE_MS = 3000;

/** An agent that talks in JSON lines. A user's text travels on its input, where no shell or `.cmd` shim sees it. */
export class AgentProcess {
  readonly #child: ChildProcess;
  readonly #closed: Promise<void>;
  readonly #unclaimed: Fields[] = [];
  #wake = (): void => {};
  #running = true;
  #errors = '';
  #requests = 0;

  constructor({ executable, cwd, env, signal }: Launch, args: readonly string[]) {
    signal?.throwIfAborted();
    const child = spawn(executable, [...args], { cwd, env, windowsHide: true, detached: process.platform !== 'win32' });
    const stop = (): void => this.#stop();
    signal?.addEventListener('abort', stop);
    this.#child = child;
    this.#closed = new Promise((resolve) => {
      child.on('close', () => {
        signal?.removeEventListener('abort', stop);
        this.#running = false;
        this.#wake();
        resolve();
      });
    });
    child.on('error', (error) => this.#noteError(error.message));
    // A write fails when the agent has ended, and `next` reports that with the agent's own words.
    child.stdin?.on('error', () => {});
    child.stderr?.setEncoding('utf8').on('data', (chunk: string) => this.#noteError(chunk));
    if (!child.stdout) return;
    createInterface({ input: child.stdout }).on('line', (line) => {
      this.#unclaimed.push(fields(parseJson(line)));
      this.#wake();
    });
  }

  send(message: Fields): void {
    this.#child.stdin?.write(`${JSON.stringify(message)}\n`);
  }

  /** The first message that matches and was not taken before. One caller at a time. Throws if the agent ends first. */
  async next(matches: (message: Fields) => boolean): Promise<Fields> {
    for (let index = 0; ; index++) {
      if (index === this.#unclaimed.length && this.#running) {
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
        });
      }
      const message = this.#unclaimed[index];
      if (!message) throw new Error(this.#errors.trim().split('\n').at(-1) || 'it ended without an answer');
      if (matches(message)) {
        this.#unclaimed.splice(index, 1);
        return message;
      }
    }
  }

  /** A JSON-RPC call. */
  async request(method: string, params: Fields): Promise<Fields> {
    const id = ++this.#requests;
    this.send({ jsonrpc: '2.0', id, method, params });
    const { result, error } = await this.next((message) => message.id === id && message.method === undefined);
    if (error) throw new Error(text(fields(error).message) ?? `it refused ${method}`);
    return fields(result);
  }

  /** Closes the agent's input, so that it finishes its log, and waits until it is gone. */
  async end(): Promise<void> {
    this.#child.stdin?.end();
    const impatient = setTimeout(() => this.#stop(), GRACE_MS);
    await this.#closed;
    clearTimeout(impatient);
  }

  #noteError(chunk: string): void {
    this.#errors = (this.#errors + chunk).slice(-KEPT_ERROR_CHARACTERS);
  }

  /** The executable is often a launcher, so the whole tree has to go. */
  #stop(): void {
    const { pid } = this.#child;
    if (pid === undefined || !this.#running) return;
    if (process.platform === 'win32') {
      spawn('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true }).on('error', () => this.#child.kill());
      return;
    }
    signalGroup(pid, 'SIGTERM');
    const force = setTimeout(() => signalGroup(pid, 'SIGKILL'), GRACE_MS);
    void this.#closed.then(() => clearTimeout(force));
  }
}

function signalGroup(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-pid, signal);
  } catch {
    // The group has already gone.
  }
}
