import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { hold, type ModelRequest, type Reply } from '../model/server';
import { type Editor, eventually, isSummaryRequest, readFileCall, retry, sourceFile, useEditor } from './harness';

const files = Object.fromEntries(Array.from({ length: 6 }, (_, n) => [`file${n}.ts`, sourceFile(n)]));
const SUMMARY = { text: '<summary>The files were read.</summary>' };
/** The scripted answer and its framing, which the next request holds on top of the reported prompt. */
const ANSWER_TOKENS = 60;

/** An agent that reads `rounds` files in each turn. `steer` may answer a request in its place. */
function useAgent(editor: Editor, rounds: number, steer?: (request: ModelRequest) => Promise<Reply | undefined>) {
  editor.model.script = async (request) => {
    const steered = await steer?.(request);
    if (steered) return steered;
    if (isSummaryRequest(request)) return SUMMARY;
    const file = join(editor.sandbox.workspace, `file${request.round}.ts`);
    return request.round < rounds ? readFileCall(file) : { text: 'Done.' };
  };
}

const numbers = (text: string) => (text.match(/\d[\d,]*/g) ?? []).map((digits) => Number(digits.replaceAll(',', '')));
const gauge = async (editor: Editor) => numbers((await editor.statusLabel()) ?? '')[0] ?? 0;
const lastReported = ({ model }: Editor) => model.requests.findLast(({ usage }) => usage)?.usage?.promptTokens ?? 0;
const summaryRequests = ({ model }: Editor) => model.requests.filter(isSummaryRequest);
const promptOf = (request?: ModelRequest) => request?.messages.map(({ text }) => text).join('\n');

async function expectGaugeAtLastReport(editor: Editor) {
  const reported = lastReported(editor);
  await eventually(() => gauge(editor)).toSatisfy(
    (tokens: number) => tokens >= reported && tokens < reported + ANSWER_TOKENS,
  );
  expect(await editor.statusText()).not.toContain('~');
}

async function startChat(editor: Editor, prompt: string) {
  await editor.newChat();
  const key = `vscode-chat:${(await editor.chat(prompt)).metadata.sessionId}`;
  // The chat before may have had the same size, so the gauge alone does not show that this one was read.
  await eventually(() => editor.log()).toMatch(new RegExp(`${key}: call \\d+ reported ${lastReported(editor)} `));
  await expectGaugeAtLastReport(editor);
  return key;
}

describe('a Copilot chat', () => {
  const editor = useEditor({ files });

  test('the gauge follows a tool loop, drops when the chat is compacted, and the panel lists the event', async () => {
    useAgent(editor, 6);
    await startChat(editor, 'Read the six files.');
    const before = lastReported(editor);
    await eventually(() => editor.statusText()).toMatch(/^Copilot [\d.]+k \/ 90k \(\d+%\)$/);

    await editor.palette('Manometer: Compact Session');
    await editor.answer('focus on', 'the names of the exports');
    const [, estimate, estimatedSaving] = /→ ~([\d.]+)k, (\d+)% saved/.exec(await editor.notification('→')) ?? [];
    expect(promptOf(summaryRequests(editor).at(-1))).toContain('the names of the exports');
    await eventually(() => editor.statusText()).toContain('~');
    // The notification has the first figure, rounded. The tokenizer then refines the gauge's.
    expect(Math.abs((await gauge(editor)) - 1000 * Number(estimate))).toBeLessThan(100);

    useAgent(editor, 0);
    await editor.chat('Go on.');
    await expectGaugeAtLastReport(editor);
    const saved = Math.round((100 * (before - lastReported(editor))) / before);
    expect(saved).toBeGreaterThan(30);
    expect(Math.abs(Number(estimatedSaving) - saved)).toBeLessThanOrEqual(3);

    await editor.statusItem.click();
    const panel = await editor.webview();
    await eventually(() => panel.locator('#events .event').first().innerText()).toMatch(
      new RegExp(`${saved}% saved|saved ${saved}%`, 'i'),
    );
    await editor.screenshot('chat-compacted');
  });

  test('the anchor is stored, and the reading is the same after a reload', async () => {
    useAgent(editor, 1);
    const key = await startChat(editor, 'Read one file.');
    const folder = key.replace(':', '.');
    await retry(async () => {
      const file = (await editor.storedFiles('token-anchors.json')).find((path) => path.includes(folder));
      expect(file).toContain('workspaceStorage');
      const stored = await readFile(file ?? '', 'utf8');
      expect(stored).toMatch(new RegExp(`"promptTokens": ?${lastReported(editor)}\\b`));
      expect(stored).not.toContain('Read one file');
    });
    await retry(async () => {
      const saved = (await editor.storedFiles(`${key.split(':')[1]}.jsonl`)).find((path) =>
        path.includes('chatSessions'),
      );
      expect(await readFile(saved ?? '', 'utf8')).toContain('toolCallRounds');
    });

    const tokens = await gauge(editor);
    await editor.reload();
    await eventually(() => gauge(editor)).toBe(tokens);
  });
});

describe('a Copilot chat that VS Code does not save', () => {
  const editor = useEditor({ files, neverSave: true });
  const chatInput = () => editor.page.locator('.part.auxiliarybar .interactive-input-editor');
  const compact = (key: string) => editor.command('manometer.compact', { key, focus: '' });

  beforeEach(async () => {
    await editor.command('workbench.action.closeAllEditors');
    await editor.clearNotifications();
    editor.model.requests.length = 0;
  });

  test('the gauge moves in the middle of the first turn, without taking the focus or leaving a file', async () => {
    const gate = hold();
    useAgent(editor, 4, async ({ round }) => void (round === 3 && (await gate.wait())));
    const turn = editor.chat('Read four files.');
    await gate.reached;
    await expectGaugeAtLastReport(editor);

    await editor.evaluate(
      (vscode, file) => void vscode.window.showTextDocument(vscode.Uri.file(file)),
      join(editor.sandbox.workspace, 'file0.ts'),
    );
    const typing = editor.page.locator('.part.editor .monaco-editor.focused');
    await typing.waitFor();
    gate.release();
    const { metadata } = await turn;
    await expectGaugeAtLastReport(editor);

    expect(await typing.count()).toBe(1);
    expect(await editor.quickInput.isVisible()).toBe(false);
    expect(await editor.storedFiles(`${metadata.sessionId}.jsonl`)).toEqual([expect.stringContaining('transcripts')]);
    await eventually(async () => (await readdir(editor.sandbox.env.TMPDIR)).join()).not.toContain('manometer-chat');
  });

  test('compacting keeps the draft, and does not send it', async () => {
    useAgent(editor, 2);
    const key = await startChat(editor, 'Read two files.');
    await chatInput().click();
    await editor.page.keyboard.insertText('half-written');

    await compact(key);
    await editor.notification('% saved');
    expect(await chatInput().innerText()).toContain('half-written');
    expect(promptOf(summaryRequests(editor).at(-1))).not.toContain('half-written');
  });

  test('of two chats, the one asked for is compacted, and not the one in front', async () => {
    useAgent(editor, 2);
    const apples = await startChat(editor, 'Read about apples.');
    useAgent(editor, 1);
    await startChat(editor, 'Read about pears.');

    await compact(apples);
    await editor.notification('% saved');
    expect(summaryRequests(editor)).toHaveLength(1);
    expect(promptOf(summaryRequests(editor)[0])).toContain('apples');
    expect(promptOf(summaryRequests(editor)[0])).not.toContain('pears');
    await editor.screenshot('chat-two');
  });

  test('a busy chat is left to finish', async () => {
    useAgent(editor, 1);
    const key = await startChat(editor, 'Read one file.');
    const gate = hold();
    useAgent(editor, 0, async () => void (await gate.wait()));
    const turn = editor.chat('Think it over.');
    await gate.reached;

    await compact(key);
    await editor.notification('This chat is busy');
    gate.release();
    expect((await turn).errorDetails).toBeUndefined();
    expect(summaryRequests(editor)).toEqual([]);
  });

  test('a failed summary is reported with its reason, and the gauge stays', async () => {
    const error = { status: 400, message: 'Out of order.' };
    useAgent(editor, 2, async (request) => (isSummaryRequest(request) ? { error } : undefined));
    const key = await startChat(editor, 'Read two files.');
    const tokens = await gauge(editor);

    await compact(key);
    expect(await editor.notification('did not summarize')).toContain('Failed to compact conversation');
    expect(await gauge(editor)).toBe(tokens);
  });

  test('a summary shows its progress, and can be cancelled', async () => {
    const gate = hold();
    useAgent(editor, 2, async (request) => void (isSummaryRequest(request) && (await gate.wait())));
    const key = await startChat(editor, 'Read two files.');
    const tokens = await gauge(editor);

    const compacting = compact(key);
    await gate.reached;
    await editor.notification('Summarizing "Read two files."', 'Cancel');
    await compacting;
    await eventually(() => editor.notifications()).toEqual([]);
    expect(await gauge(editor)).toBe(tokens);

    // The model never answers that request, so the chat takes this one only if it was stopped.
    await editor.chat('Go on.');
    expect(promptOf(editor.model.requests.at(-1))).toContain('value0x0');
  });

  test('what a summary left out can be seen at once', async () => {
    useAgent(editor, 2);
    await compact(await startChat(editor, 'Read two files.'));
    await editor.notification('% saved', 'What Was Forgotten');
    await editor.page.locator('.part.editor, .quick-input-widget').getByText('file1.ts').first().waitFor();
  });

  test('an agent that asks for its reading gets that of its own chat, even in its first turn', async () => {
    useAgent(editor, 0);
    await startChat(editor, 'Say hello.');
    const ask = { toolCalls: [{ name: 'manometer_reading', input: {} }] };
    useAgent(editor, 3, async ({ round }) => (round === 3 ? ask : undefined));
    await editor.newChat();
    await editor.chat('Read three files, then check your context.');

    const [asking, answered] = editor.model.requests.slice(-2);
    const reading = answered?.messages.at(-1)?.text ?? '';
    expect(reading).toMatch(/^Context: [\d,]+ of 90,000 tokens \(\d+%\)\.\nNext rung: /);
    expect(reading).toContain('summarized automatically from 78,000 tokens');
    expect(numbers(reading)[0]).toBeGreaterThanOrEqual(asking?.promptTokens ?? 0);
    expect(numbers(reading)[0]).toBeLessThan((asking?.promptTokens ?? 0) + ANSWER_TOKENS);
  });

  test('a chat in Ask mode is compacted, and stays in that mode', async () => {
    useAgent(editor, 2);
    const key = await startChat(editor, 'Read two files.');
    editor.model.script = (request) => (isSummaryRequest(request) ? SUMMARY : { text: 'Done.' });
    await editor.command('workbench.action.chat.open', { mode: 'ask', query: 'Why?', blockOnResponse: true });

    await compact(key);
    await editor.notification('% saved');
    await editor.page.locator('.part.auxiliarybar .chat-input-toolbars').getByText('Ask', { exact: true }).waitFor();
  });
});

describe('a Copilot chat in an empty window', () => {
  const editor = useEditor({ window: 'empty', neverSave: true });

  test('the gauge follows it without a save or a transcript', async () => {
    await startChat(editor, 'Say hello.');
  });
});
