import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../../src/engine/settings';
import { readSession, scratch, write } from '../support';
import { claudeLog, ID, output, PNG } from './logs';
import { install, readBack, trim } from './support';

const row = ({ rows }, uuid) => rows.find((candidate) => candidate.uuid === uuid);
const block = (copy, uuid) => row(copy, uuid).message.content[0];

test('old results become stubs that name their text, and the newest 10,000 tokens stay', async () => {
  const copy = await trim(install(claudeLog().rounds(12)));
  for (let n = 1; n <= 6; n++) expect(readBack(block(copy, `result-${n}`).content)).toBe(output(`out${n}`));
  for (let n = 8; n <= 12; n++) expect(block(copy, `result-${n}`).content).toBe(output(`out${n}`));
  expect(copy.text).not.toContain('out1 line');
});

test('all thinking goes, also the newest, and each row hangs from the one before it', async () => {
  const log = claudeLog().rounds(12);
  log.add('think-last', 'assistant', { message: { content: [{ type: 'redacted_thinking', data: 'sealed' }] } });
  log.rows.push({ type: 'last-prompt', leafUuid: 'think-last', sessionId: ID });
  const copy = await trim(install(log));
  const chain = copy.rows.filter(({ uuid }) => uuid);
  expect(copy.text).not.toMatch(/thinking/);
  expect(chain.map(({ parentUuid }) => parentUuid)).toEqual([null, ...chain.slice(0, -1).map(({ uuid }) => uuid)]);
  expect(copy.rows.find(({ type }) => type === 'last-prompt').leafUuid).toBe('result-12');
  expect(readFileSync(path.join(copy.dir, 'thinking.txt'), 'utf8')).toContain('Thought 12');
});

test("the copy has its own id and title, and none of the original's usage or bookkeeping", async () => {
  const log = claudeLog().rounds(12);
  log.rows.push(
    { type: 'bridge-session', sessionId: ID },
    { type: 'custom-title', customTitle: 'Build', sessionId: ID },
  );
  const copy = await trim(install(log));
  expect(new Set(copy.rows.map(({ sessionId }) => sessionId))).toEqual(new Set([copy.id]));
  expect(copy.text).not.toMatch(/bridge-session|_tokens":[1-9]/);
  expect(copy.rows.flatMap(({ customTitle }) => customTitle ?? [])).toEqual([copy.title]);
  expect(copy.title).toMatch(/^\[Trimmed to [\d.]+k at \d\d:\d\d\] Build$/);
});

test('bulky arguments keep their keys and their path, and read back line by line', async () => {
  const input = { file_path: '/work/shop/a.ts', content: output('source') };
  const copy = await trim(install(claudeLog().round({ name: 'Write', input, content: 'ok' }).rounds(8)));
  const stubbed = block(copy, 'call-1').input;
  expect(stubbed).toEqual({ file_path: input.file_path, content: expect.stringContaining('[evicted') });
  expect(readBack(stubbed.content)).toContain(input.content);
});

test("a result's image becomes a file, and the user's own image stays", async () => {
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PNG.toString('base64') } };
  const log = claudeLog();
  log.add('pasted', 'user', { message: { role: 'user', content: [image] } });
  const copy = await trim(install(log.round({ content: [{ type: 'text', text: 'Shot:' }, image] }).rounds(8)));
  const [, file] = /^Shot:\n\[image\/png: (.*\.png)\]$/.exec(readBack(block(copy, 'result-1').content));
  expect(readFileSync(file).equals(PNG)).toBe(true);
  expect(block(copy, 'pasted')).toEqual(image);
});

test("protected tools, loaded schemas and results that hold the user's words stay", async () => {
  const refusal = `The user doesn't want to proceed. They said: ${output('words')}`;
  const log = claudeLog().round({ name: 'Memory' }).round({ name: 'ToolSearch' }).round({ name: 'AskUserQuestion' });
  log.round({ content: refusal }).rounds(9);
  const copy = await trim(install(log), { settings: { ...DEFAULT_SETTINGS, protectedTools: ['Memory'] } });
  for (const n of [1, 2, 3, 4]) expect(block(copy, `result-${n}`)).toEqual(block(log, `result-${n}`));
  expect(block(copy, 'result-5').content).toContain('[evicted');
});

test('a provider that gives every call the same id gets each result back from its own stub', async () => {
  const log = claudeLog();
  for (let i = 0; i < 10; i++) log.round({ id: 'call_0' });
  const copy = await trim(install(log));
  for (const n of [1, 2, 3]) expect(readBack(block(copy, `result-${n}`).content)).toBe(output(`out${n}`));
  expect(block(copy, 'result-10').content).toBe(output('out10'));
});

test('what a rewind abandoned stays out of the context of the copy', async () => {
  const log = claudeLog().rounds(3).user('abandoned').rounds(2).user('instead', { parentUuid: 'result-3' }).rounds(8);
  const copy = await trim(install(log));
  const { entries } = readSession(copy.file).thread;
  expect(entries.filter(({ kind }) => kind === 'user').map(({ text }) => text)).toEqual(['Fix the build', 'instead']);
  expect(row(copy, 'user-instead').parentUuid).toBe('result-3');
});

test.each([
  ['by a list', { anchorUuid: 'user-summary', uuids: ['think-3', 'call-3', 'result-3'] }, ['call-3', 'result-3']],
  ['by their ends alone', undefined, undefined],
])('rows that a compaction preserved %s start after their thinking', async (_how, preservedMessages, uuids) => {
  const preservedSegment = { headUuid: 'think-3', anchorUuid: 'user-summary', tailUuid: 'result-3' };
  const copy = await trim(install(claudeLog().rounds(3).compact({ preservedSegment, preservedMessages }).rounds(9)));
  const metadata = row(copy, 'boundary').compactMetadata;
  expect(metadata.preservedSegment).toEqual({ ...preservedSegment, headUuid: 'call-3' });
  expect(metadata.preservedMessages?.uuids).toEqual(uuids);
});

test('where a compaction preserved only thinking, what followed hangs from the summary', async () => {
  const preservedSegment = { headUuid: 'think-3', anchorUuid: 'user-summary', tailUuid: 'think-3' };
  const log = claudeLog().rounds(3).compact({ preservedSegment }).user('next', { parentUuid: 'think-3' }).rounds(9);
  const copy = await trim(install(log));
  expect(row(copy, 'boundary').compactMetadata.preservedSegment).toBeUndefined();
  expect(row(copy, 'user-next').parentUuid).toBe('user-summary');
});

test('a log from elsewhere gets its copy in the project of its working folder', async () => {
  const home = scratch();
  const copy = await trim({ home, file: write(path.join(home, 'backup.jsonl'), claudeLog().rounds(9).rows) });
  expect(copy.file).toBe(path.join(home, '.claude/projects/-work-shop', `${copy.id}.jsonl`));
});

test('an old copy of a changed file becomes a stub once, unless Read is protected', async () => {
  const log = claudeLog().round();
  const attachment = { type: 'edited_text_file', filename: '/work/shop/a.ts', snippet: output('changed') };
  log.add('edited', 'attachment', { attachment });
  const session = install(log.rounds(9));
  const copy = await trim(session);
  expect(readBack(row(copy, 'edited').attachment.snippet)).toBe(attachment.snippet);
  expect(row(await trim(copy), 'edited').attachment).toEqual(row(copy, 'edited').attachment);
  const settings = { ...DEFAULT_SETTINGS, protectedTools: ['Read'] };
  expect(row(await trim(session, { settings }), 'edited').attachment).toEqual(attachment);
});

test("a background task's old report keeps its envelope, and stays whole where it is logged as a message of the user", async () => {
  const report = (name) =>
    `<task-notification>\n<task-id>${name}</task-id>\n<result>${output(name)}</result>\n</task-notification>`;
  const queued = (name) => ({ type: 'queued_command', commandMode: 'task-notification', prompt: report(name) });
  const rendered = [{ content: `<system-reminder>\nA task has ended.\n${report('sent')}\n</system-reminder>` }];
  const log = claudeLog().round();
  log.add('plain', 'user', { message: { role: 'user', content: report('plain') } });
  log.add('queued', 'attachment', { attachment: queued('queued') });
  log.add('sent', 'attachment', { attachment: queued('sent'), rendered });
  const copy = await trim(install(log.rounds(9)));
  const [plain, ...stubs] = readSession(copy.file).thread.entries.filter(({ kind }) => kind === 'injected');
  expect(plain.text).toBe(report('plain'));
  expect(stubs.map(({ text }) => readBack(text))).toEqual([report('queued'), rendered[0].content]);
  for (const { text } of stubs) expect(text).toMatch(/<\/task-id>\n<result>\[evicted: [^\n]*\]<\/result>\n/);
  expect(copy.text).not.toMatch(/(queued|sent) line/);
  expect(row(await trim(copy), 'queued').attachment).toEqual(row(copy, 'queued').attachment);
});
