import { type Observer, Recorder } from '../../engine/recorder';
import { createSizer, sumTokens } from '../../engine/sizing';
import type { Entry } from '../../engine/thread';

/** An invented session: each step is a tool, its target and the size of its result in tokens. */
const STEPS: readonly (readonly [tool: string, target: string, tokens: number])[] = [
  ['search', 'retryPayment', 2400],
  ['read_file', 'src/checkout/payment.ts', 9800],
  ['read_file', 'src/checkout/cart.ts', 6100],
  ['run_tests', 'checkout', 14_200],
  ['read_file', 'src/http/client.ts', 7400],
  ['search', 'idempotencyKey', 3100],
  ['read_file', 'src/http/retry.ts', 5200],
  ['edit_file', 'src/http/retry.ts', 600],
  ['run_tests', 'checkout', 15_800],
  ['read_file', 'logs/gateway.log', 19_500],
  ['read_file', 'src/checkout/payment.ts', 9900],
  ['edit_file', 'src/checkout/payment.ts', 700],
  ['run_tests', 'checkout', 12_600],
  ['read_file', 'test/payment.test.ts', 8300],
  ['edit_file', 'test/payment.test.ts', 900],
  ['run_tests', 'all', 13_400],
  ['read_file', 'docs/payments.md', 6900],
  ['search', 'timeout', 4200],
  ['read_file', 'src/http/client.ts', 7400],
  ['edit_file', 'docs/payments.md', 800],
  ['run_tests', 'checkout', 5100],
  ['read_file', 'CHANGELOG.md', 3600],
  ['edit_file', 'CHANGELOG.md', 500],
];

export const DEMO_TITLE = 'Demo: fix the double charge at checkout';
export const DEMO_COMPACTS_AT = 160_000;

const OVERHEAD_TOKENS = 18_000;
const FILLER = 'This text is part of the Manometer demo. No agent wrote it.\n';
const REQUEST: Entry = {
  id: 'request',
  kind: 'user',
  text: 'Customers are charged twice when a payment times out. Fix it.',
};
const ASIDE: Entry = { id: 'aside', kind: 'user', text: 'Leave the public API as it is.' };
const size = createSizer(undefined);

function filler(tokens: number): string {
  return FILLER.repeat(Math.ceil(tokens / size({ id: '', kind: 'assistant', text: FILLER })));
}

/** Plays the steps into a thread, as a reader would from a log. */
export class DemoScript {
  readonly thread: Recorder;
  #step = 0;

  constructor(observer: Observer) {
    this.thread = new Recorder(OVERHEAD_TOKENS, observer);
    this.thread.useModel('demo-model');
    this.thread.stated = { contextWindow: 200_000, maxOutput: 16_000 };
    this.thread.add(REQUEST);
  }

  /** Makes one call, or the compaction that is due. False at the end. */
  advance(): boolean {
    const { thread } = this;
    const step = STEPS[this.#step];
    const promptTokens = OVERHEAD_TOKENS + sumTokens(thread.entries, size);
    if (!step) return false;
    if (promptTokens >= DEMO_COMPACTS_AT) {
      this.summarize('automatic');
      return true;
    }
    const [tool, target, tokens] = step;
    const callId = `call-${this.#step++}`;
    thread.startCall();
    thread.add({ id: `thought-${callId}`, kind: 'thinking', text: filler(350) });
    const argument = tool.endsWith('_file') ? { path: target } : { query: target };
    thread.add({ id: callId, kind: 'call', callId, tool, text: JSON.stringify(argument) });
    thread.report({ promptTokens, at: Date.now() });
    thread.add({ id: `result-${callId}`, kind: 'result', callId, text: filler(tokens) });
    if (this.#step === 5) thread.add(ASIDE);
    return true;
  }

  summarize(trigger: 'manual' | 'automatic'): void {
    const summary: Entry = { id: `summary-${this.thread.events.length}`, kind: 'summary', text: filler(3000) };
    const thresholdTokens = trigger === 'automatic' ? DEMO_COMPACTS_AT : undefined;
    const before = OVERHEAD_TOKENS + sumTokens(this.thread.entries, size);
    this.thread.compact({ trigger, thresholdTokens, before, at: Date.now() }, [REQUEST, summary]);
  }
}
