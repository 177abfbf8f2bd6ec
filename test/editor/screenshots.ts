// The scenes of `npm run screenshots`. The session is generated; what Manometer makes of it is real.
import { join } from 'node:path';
import { beforeAll, test } from 'vitest';
import { CHECKOUT } from '../../scripts/lib/vsix.mjs';
import { useEditor } from './harness';
import { output, usePanel } from './panel-page';

const read = (file_path: string, tokens: number) => ['Read', { file_path }, tokens] as const;
const run = (command: string, tokens: number) => ['Bash', { command }, tokens] as const;
const grep = (pattern: string, tokens: number) => ['Grep', { pattern }, tokens] as const;
const edit = (file_path: string) => ['Edit', { file_path }, 180] as const;

const ROUNDS = [
  grep('retryPayment', 1400),
  read('src/checkout/payment.ts', 7800),
  read('src/checkout/cart.ts', 4100),
  run('git log --oneline -20', 420),
  run('npm test -- checkout', 9200),
  grep('idempotencyKey', 900),
  read('src/http/retry.ts', 3200),
  edit('src/http/retry.ts'),
  edit('src/http/client.ts'),
  run('npx tsc --noEmit', 650),
  run('tail -n 400 logs/gateway.log', 14_500),
  grep('ETIMEDOUT', 2100),
  read('src/http/client.ts', 5400),
  edit('src/checkout/payment.ts'),
  run('git status --short', 120),
  ['WebFetch', { url: 'https://example.com/payments/idempotency' }, 6300] as const,
  read('test/payment.test.ts', 6100),
  edit('test/payment.test.ts'),
  edit('test/cart.test.ts'),
  run('npm run lint', 800),
  run('npm test', 11_400),
  read('src/checkout/refund.ts', 2900),
  edit('src/checkout/refund.ts'),
  grep('chargeCard', 700),
  read('db/migrations/0042_charges.sql', 1800),
  run('git diff', 8600),
  edit('docs/payments.md'),
  read('src/checkout/webhook.ts', 4700),
  edit('src/checkout/webhook.ts'),
  run('npm run build', 1300),
  read('src/checkout/ledger.ts', 5900),
  grep('ledger.append', 1100),
  edit('src/checkout/ledger.ts'),
  run('npm test -- ledger', 3800),
  read('docs/payments.md', 2400),
  run('npm run e2e -- checkout', 6900),
];
const WIDTH = 1080;
const ANSWER_TOKENS = 100;
const COMPACTS_AT = 167_000;

const editor = useEditor({
  copilot: false,
  deviceScaleFactor: 1.25,
  settings: {
    'manometer.notifications': false,
    'workbench.activityBar.location': 'hidden',
    'window.commandCenter': false,
    'window.title': 'shop',
  },
});
const panel = usePanel(editor);

type Clip = { x: number; y: number; width: number; height: number };
const shoot = (name: string, clip?: Clip) =>
  editor.page.screenshot({ animations: 'disabled', path: join(CHECKOUT, 'media/screenshots', `${name}.png`), clip });

beforeAll(async () => {
  const session = panel.session();
  let tokens = 19_400;
  const play = (rounds: typeof ROUNDS) => {
    for (const [tool, input, size] of rounds) {
      if (tokens >= COMPACTS_AT) return;
      session.round(tokens, output(tool, size), tool, input);
      tokens += size + ANSWER_TOKENS + (size % 97);
    }
  };
  session.turn(tokens, 'Fix the double charge when a payment times out');
  play([...ROUNDS, ...ROUNDS].toReversed());
  session.compact(tokens, output('The retry now sends an idempotency key. The ledger is still to do.', 3400));
  tokens = 22_900;
  play(ROUNDS);
  session.turn(tokens, 'Run the tests once more');
  session.round(tokens + 120, output('Bash', 4200), 'Bash', { command: 'npm test -- payment' });

  await editor.command('workbench.action.closeSidebar');
  await editor.page.setViewportSize({ width: WIDTH, height: 900 });
  await panel.frame.locator('.event .result').waitFor();
  await panel.frame.locator('#heaviest li:nth-child(10)').waitFor();
});

test('panel', async () => {
  const hidden = await panel.frame.evaluate(() => document.documentElement.scrollHeight - innerHeight);
  await editor.page.setViewportSize({ width: WIDTH, height: 900 + hidden });
  await panel.frame.waitForFunction(() => document.documentElement.scrollHeight <= innerHeight + 1);
  await editor.page.mouse.move(0, 0);
  await shoot('panel');
});

test('compact', async () => {
  await panel.button('Compact').click();
  await editor.quickInput.getByText(/^Trim: /).waitFor();
  await editor.page.mouse.move(0, 0);
  await shoot('compact', { x: 0, y: 0, width: WIDTH, height: 300 });
  await editor.command('workbench.action.closeQuickOpen');
});

test('tooltip', async () => {
  await editor.command('workbench.action.closeAllEditors');
  const { x, y } = await (await editor.openTooltip()).boundingBox();
  const { width, height } = editor.page.viewportSize();
  await shoot('tooltip', { x: x - 16, y: y - 16, width: width - x + 16, height: height - y + 16 });
});
