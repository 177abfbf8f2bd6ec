import { readFileSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readSession, write } from '../support';
import { codexLog, ID, output, PNG } from './logs';
import { install, plan, readBack, trim } from './support';

const items = ({ rows }, type) => rows.map(({ payload }) => payload).filter((payload) => payload.type === type);
const FORK = '0b0b0b0b-2222-4222-8222-222222222222';

test('old outputs become stubs, reasoning stays, and of the usage only the window is left', async () => {
  const log = codexLog().rounds(12);
  const copy = await trim(install(log));
  const outputs = items(copy, 'function_call_output');
  expect(readBack(outputs[0].output)).toBe(output('out1'));
  expect(outputs.slice(-5)).toEqual(items(log, 'function_call_output').slice(-5));
  expect(items(copy, 'reasoning')).toEqual(items(log, 'reasoning'));
  expect(items(copy, 'token_count').map(({ info }) => info.last_token_usage.total_tokens)).toEqual([0]);
  expect(readSession(copy.file).reading.budget.window.tokens).toBe(272_000);
});

test('an output that Codex sent cut is stored whole, a patch stays free text, and an image becomes a file', async () => {
  const long = output('long').repeat(20);
  const patch = { type: 'custom_tool_call', name: 'apply_patch', input: `*** Add File: a.ts\n${output('+')}` };
  const image = { type: 'input_image', image_url: `data:image/png;base64,${PNG.toString('base64')}` };
  const log = codexLog()
    .round({ content: long })
    .round({ call: patch })
    .round({ content: [image] })
    .rounds(8);
  const copy = await trim(install(log));
  const [first, second] = items(copy, 'function_call_output').map((item) => item.output);
  expect(readBack(first)).toBe(long);
  expect(readFileSync(/^\[image\/png: (.*)\]$/.exec(readBack(second))[1]).equals(PNG)).toBe(true);
  expect(readBack(items(copy, 'custom_tool_call')[0].input)).toBe(patch.input);
});

test('the title is one message on display, also after a second trim, and is never sent', async () => {
  const second = await trim(await trim(install(codexLog().rounds(12))));
  expect(items(second, 'user_message').map(({ message }) => message)).toEqual([second.title, 'Fix the build']);
  expect(second.title).toMatch(/^\[Trimmed to [^\]]+\] Fix the build$/);
  expect(items(second, 'message')).toHaveLength(1);
});

function forkOf(parent) {
  const history_base = { thread_id: ID, end_byte_offset: statSync(parent.file).size };
  const fork = codexLog({ id: FORK, forked_from_id: ID, history_mode: 'paginated', history_base });
  fork.add('event_msg', { type: 'item_completed', thread_id: FORK, item: { text: `"thread_id":"${FORK}"` } });
  const file = path.join(path.dirname(parent.file), `rollout-2027-01-04T11-00-00-${FORK}.jsonl`);
  return { log: fork, save: () => ({ home: parent.home, file: write(file, fork.rows) }) };
}

test("a fork's copy holds its parent up to the fork, numbered from zero under one id", async () => {
  const parent = install(codexLog().rounds(12));
  const fork = forkOf(parent).save();
  write(parent.file, codexLog().rounds(13).rows);
  const copy = await trim(fork);
  expect(items(copy, 'function_call_output')).toHaveLength(12);
  expect(copy.rows.map(({ ordinal }) => ordinal)).toEqual([...copy.rows.keys()]);
  expect(copy.rows.filter(({ type }) => type === 'session_meta').map(({ payload }) => payload.id)).toEqual([copy.id]);
  expect(copy.text).not.toMatch(/history_base|forked_from/);
  expect(items(copy, 'item_completed')).toMatchObject([
    { thread_id: copy.id, item: { text: `"thread_id":"${FORK}"` } },
  ]);
});

test('a fork whose parent is gone is refused, unless it has been compacted since', () => {
  const parent = install(codexLog().rounds(2));
  const { log, save } = forkOf(parent);
  rmSync(parent.file);
  expect(() => plan(save())).toThrow('the earlier part of this thread is in a file that is gone');
  log.add('compacted', { message: 'Summary', replacement_history: [] });
  log.rounds(9);
  expect(plan(save()).items).not.toEqual([]);
});
