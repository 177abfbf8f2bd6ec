import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type * as vscode from 'vscode';

export type HostFunction<Args extends unknown[], Result> = (api: typeof vscode, ...args: Args) => Result;

/** The test's end of the driver extension. Each new extension host connects anew, and the newest gets the calls. */
export class Driver {
  private readonly server = createServer((socket) => this.accept(socket));
  private readonly waiting = new Map<
    number,
    { socket: Socket; resolve(value: unknown): void; reject(e: Error): void }
  >();
  private socket?: Socket;
  private callCount = 0;

  constructor(path: string) {
    this.server.listen(path);
  }

  /** Runs `action`, and waits for the extension host that it starts. */
  async connectAfter(action: () => Promise<unknown>) {
    await Promise.all([once(this.server, 'connection', { signal: AbortSignal.timeout(180_000) }), action()]);
  }

  call<Args extends unknown[], Result>(fn: HostFunction<Args, Result>, args: Args) {
    return new Promise((resolve, reject) => {
      const { socket } = this;
      if (!socket || socket.destroyed) throw new Error('No extension host is running.');
      const id = ++this.callCount;
      this.waiting.set(id, { socket, resolve, reject });
      socket.write(`${JSON.stringify({ id, source: String(fn), args })}\n`);
    }) as Promise<Awaited<Result>>;
  }

  /** Calls that are still open stay so: a command may be waiting on a notification that the test left on screen. */
  close() {
    this.waiting.clear();
    this.server.close();
  }

  private accept(socket: Socket) {
    this.socket = socket;
    createInterface({ input: socket })
      .on('line', (line) => {
        const { id, value, error } = JSON.parse(line);
        if (error) this.waiting.get(id)?.reject(new Error(error));
        else this.waiting.get(id)?.resolve(value);
        this.waiting.delete(id);
      })
      .on('error', () => socket.destroy());
    socket.on('close', () => {
      for (const call of this.waiting.values()) {
        if (call.socket === socket) call.reject(new Error('The extension host ended before it answered.'));
      }
    });
  }
}
