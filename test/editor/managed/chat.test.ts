import { readFile, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { hold, type ModelRequest, type Reply, type Script } from '../../model/server';
import { eventually, isSummaryRequest, useEditor } from '../harness';
import {
  files,
  fileText,
  gauge,
  INPUT_LIMIT,
  isOurSummary,
  MANAGED,
  MODEL,
  manageModel,
  read,
  say,
  textOf,
} from './support';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const SUMMARY = 'Goal: the scripted summary.';
/** Enough for one eviction. */
const MANY_FILES = 18;
const FILES_PER_ROUND = 6;

const editor = useEditor({
  files: files(MANY_FILES),
  models: [MODEL],
  settings: {
    'chat.utilitySmallModel': `${MANAGED.vendor}/${MANAGED.id}`,
    'chat.editing.confirmEditRequestRemoval': false,
  },
});

const agentCalls = () =>
  editor.model.requests.filter((request) => request.tools.length > 0 && !isSummaryRequest(request));
const lastCall = () => agentCalls().at(-1);
const stubsIn = (request: ModelRequest) =>
  request.messages.filter(({ text }) => text.startsWith('[evicted')).map(({ text }) => text);

/** Scripts the agent's own calls. Summaries and titles get a fixed answer. */
function agent(script: Script) {
  editor.model.script = (request) => {
    if (isOurSummary(request)) return { text: SUMMARY };
    if (isSummaryRequest(request)) return { text: '<summary>What Copilot kept.</summary>' };
    return request.tools.length === 0 ? { text: 'A scripted title' } : script(request);
  };
}

/** The next calls of a turn that reads the first `count` files. Undefined once it has. */
function reads({ round }: ModelRequest, count: number): Reply | undefined {
  const numbers = Array.from({ length: count }, (_, n) => n).splice(round * FILES_PER_ROUND, FILES_PER_ROUND);
  return numbers.length > 0 ? { toolCalls: numbers.flatMap((n) => read(editor, n).toolCalls) } : undefined;
}

function work(words: string, fileCount = 0) {
  agent((request) => reads(request, fileCount) ?? { text: `Answered: ${words}` });
  return say(editor, words);
}

async function stateOf(chatId: string) {
  const file = (await editor.storedFiles('state.json')).find((path) => dirname(path).endsWith(join(chatId, 'managed')));
  return file && JSON.parse(await readFile(file, 'utf8')).data.ladder;
}

const expectGaugeNear = (tokens: number) =>
  eventually(async () => Math.abs((await gauge(editor)).tokens / tokens - 1)).toBeLessThan(0.02);

test('Manage a Model offers only the user’s own models, and adds one to the chat’s picker', async () => {
  const { offered, suggestedWindow, message } = await manageModel(editor);
  expect(offered).toEqual([expect.stringContaining('customendpoint/scripted')]);
  expect(suggestedWindow).toBe('64000');
  expect(message).toContain('Its input limit is 50,000 tokens.');
  const [advertised] = await editor.evaluate(async (vscode) =>
    (await vscode.lm.selectChatModels({ vendor: 'manometer' })).map(({ name, maxInputTokens }) => ({
      name,
      maxInputTokens,
    })),
  );
  expect(advertised).toEqual({ name: 'Scripted (Manometer)', maxInputTokens: 480_000 });
});

describe('a managed chat', () => {
  beforeEach(async () => {
    await editor.clearNotifications();
    await editor.newChat();
    editor.model.requests.length = 0;
    editor.model.maxPromptTokens[MODEL.id] = MODEL.maxInputTokens;
  });

  test('is one session with the real limit, and its title request is no call of it', async () => {
    const { metadata } = await work('Hello there', 1);
    await eventually(() => editor.tooltipText()).toContain('A scripted title');
    expect(editor.model.requests.some((request) => textOf(request).includes('write a brief title'))).toBe(true);
    expect((await gauge(editor)).limit).toBe(INPUT_LIMIT);
    await expectGaugeNear(lastCall().promptTokens);
    expect(metadata.promptTokens).toBe(lastCall().promptTokens);

    const anchors = (await editor.storedFiles('token-anchors.json')).find((path) => dirname(path).endsWith('managed'));
    const stored = JSON.parse(await readFile(anchors, 'utf8')).data;
    expect(stored.map(({ promptTokens }) => promptTokens)).toEqual(
      agentCalls().map(({ promptTokens }) => promptTokens),
    );
    expect((await stat(join(dirname(anchors), 'thread.jsonl'))).mode & 0o077).toBe(0);

    await editor.palette('Manometer: Pick Session');
    const listed = async () =>
      (await editor.quickPickItems()).filter((item) => /scripted title|Hello there/.test(item));
    await eventually(listed).toEqual([expect.stringContaining('/ 50k')]);
    await editor.page.keyboard.press('Escape');
  });

  test('passes thinking and images through', async () => {
    const filePath = join(editor.sandbox.workspace, 'pixel.png');
    await writeFile(filePath, Buffer.from(PIXEL, 'base64'));
    agent(({ round }) =>
      round === 0
        ? { reasoning: 'A look will tell.', toolCalls: [{ name: 'view_image', input: { filePath } }] }
        : { text: 'One pixel.' },
    );
    await say(editor, 'What is in pixel.png?');
    const managed = JSON.stringify(lastCall().body);
    expect(managed).toContain('data:image/png;base64,');
    expect(managed).toContain('A look will tell.');
    await editor.page.getByText('One pixel.').first().waitFor();
  });

  test('shows the provider’s error, passes a cancellation on, and goes on after both', async () => {
    agent(() => ({ error: { status: 400, message: 'The scripted model is on strike.' } }));
    expect((await editor.chat('Fail, please', MANAGED)).errorDetails.message).toContain(
      'The scripted model is on strike.',
    );

    const gate = hold();
    agent(() => gate.wait().then(() => read(editor, 0)));
    const cancelled = editor.chat('Take your time', MANAGED);
    await gate.reached;
    await editor.command('workbench.action.chat.cancel');
    await cancelled;
    await eventually(() => editor.log()).toContain('scripted: the request was cancelled');
    gate.release();

    await work('Once more');
    await expectGaugeNear(lastCall().promptTokens);
  });

  test('retries once, smaller, when the provider’s real limit is lower', async () => {
    await work('Read a little', 5);
    editor.model.maxPromptTokens[MODEL.id] = lastCall().promptTokens;
    const { metadata } = await work('And now?');
    const [refused, retried] = agentCalls().slice(-2);
    expect([refused.error?.code, retried.error]).toEqual(['context_length_exceeded', undefined]);
    expect(textOf(retried)).toContain('Read a little');
    expect((await stateOf(metadata.sessionId)).events).toMatchObject([
      { kind: 'emergency', after: retried.promptTokens },
    ]);

    editor.model.maxPromptTokens[MODEL.id] = 1000;
    const sent = agentCalls().length;
    expect((await editor.chat('Too large anyhow', MANAGED)).errorDetails.message).toContain('prompt is too long');
    expect(agentCalls().length - sent).toBeLessThanOrEqual(2);
  });

  test('keeps its stubs through a retry and an edit, and loses them with a checkpoint before them', async () => {
    await work('Start small', 1);
    await work('Read everything', MANY_FILES);
    await work('A first wording');
    const stubs = stubsIn(lastCall());
    expect(stubs.length).toBeGreaterThan(0);
    const lastAnswer = editor.page.locator('.interactive-response.chat-most-recent-response');

    agent(() => ({ text: 'Retried.' }));
    await lastAnswer.getByRole('button', { name: /Retry/ }).click();
    await lastAnswer.getByText('Retried.').waitFor();
    expect(stubsIn(lastCall())).toEqual(stubs);
    expect(textOf(lastCall())).not.toContain('Answered: A first wording');

    agent(() => ({ text: 'Edited.' }));
    await editor.page.locator('.interactive-request').getByText('A first wording').last().click();
    await editor.page.locator('.interactive-request .interactive-input-editor').waitFor();
    await editor.page.keyboard.press('ControlOrMeta+A');
    await editor.page.keyboard.type('A second wording');
    await editor.page.keyboard.press('Enter');
    await lastAnswer.getByText('Edited.').waitFor();
    expect(stubsIn(lastCall())).toEqual(stubs);
    expect(textOf(lastCall())).toContain('A second wording');
    expect(textOf(lastCall())).not.toContain('A first wording');

    const request = editor.page.locator('.interactive-request').filter({ hasText: 'Read everything' }).last();
    await request.hover();
    await request.getByRole('button', { name: /Restores workspace and chat/ }).click();
    await request.waitFor({ state: 'hidden' });
    await work('Another way');
    expect(stubsIn(lastCall())).toEqual([]);
    expect(textOf(lastCall())).not.toContain('Read everything');
    expect(textOf(lastCall())).toContain(fileText(0));
    await expectGaugeNear(lastCall().promptTokens);
  });

  test('gives Copilot’s /compact the projection, and lists it as the agent’s event', async () => {
    await work('Read everything', MANY_FILES);
    const stubs = stubsIn(lastCall());
    const { tokens } = await gauge(editor);
    const { metadata } = await say(editor, '/compact');
    expect(stubsIn(editor.model.requests.findLast(isSummaryRequest))).toEqual(stubs);
    await eventually(async () => (await gauge(editor)).tokens).toBeLessThan(tokens - 4000);

    await work('What now?');
    expect(textOf(lastCall())).toContain('What Copilot kept.');
    expect((await stateOf(metadata.sessionId)).events).toMatchObject([
      { kind: 'evict', by: 'manometer' },
      { kind: 'history', by: 'agent', outcome: 'done', after: lastCall().promptTokens, measured: true },
    ]);
  });

  test('is evicted and summarized by Compact, and restored by Undo', async () => {
    await work('Read some', 12);
    const whole = await gauge(editor);
    await editor.palette('Manometer: Compact Session');
    await eventually(() => editor.quickPickItems()).toEqual([
      expect.stringMatching(/^Evict: [\d.]+k → [\d.]+k, instant, no model call/),
      expect.stringMatching(/^Summarize: about [\d.]+k → [\d.]+k, 1 model call/),
    ]);
    await editor.screenshot('managed-compact');
    await editor.pick('Evict');
    await editor.notification('The eviction saved', 'Show What Was Forgotten');
    await eventually(async () => (await editor.quickPickItems()).join()).toContain('f0.ts');
    await editor.screenshot('managed-forgotten');
    await editor.page.keyboard.press('Escape');
    expect((await gauge(editor)).tokens).toBeLessThan(whole.tokens - 2000);
    await editor.palette('Manometer: Undo Last Compaction');
    await editor.notification('Undid the last eviction');
    await expectGaugeNear(whole.tokens);

    await editor.command('manometer.compact', { remedy: 'summarize', focus: 'Mind the values.' });
    expect(textOf(editor.model.requests.findLast(isOurSummary))).toContain('Mind the values.');
    await work('After the summary');
    expect(textOf(lastCall())).toContain(SUMMARY);
    expect(textOf(lastCall())).not.toContain(fileText(0));

    await editor.command('manometer.undoCompaction');
    await work('After the undo');
    expect(textOf(lastCall())).toContain(fileText(0));
    expect(textOf(lastCall())).not.toContain(SUMMARY);
  });

  test('keeps its sub-agent’s thread apart from its own', async () => {
    await work('Read everything', MANY_FILES);
    const stubs = stubsIn(lastCall());
    agent((request) => {
      if (request.round > 0) return { text: 'Done.' };
      const delegate = { name: 'runSubagent', input: { prompt: 'Look at one file.', description: 'Look' } };
      return textOf(request).includes('Hand it on') ? { toolCalls: [delegate] } : read(editor, 0);
    });
    const { metadata } = await say(editor, 'Hand it on');
    expect(agentCalls().filter((request) => !textOf(request).includes('Read everything'))).toHaveLength(2);
    expect(stubsIn(lastCall())).toEqual(stubs);
    expect((await stateOf(metadata.sessionId)).events).toHaveLength(1);
  });

  test('runs beside another, and neither can recall what the other evicted', async () => {
    const gate = hold();
    agent(async (request) => {
      if (textOf(request).includes('The second chat')) {
        return request.round === 0
          ? { toolCalls: [{ name: 'manometer_recall', input: { ref: '0.1' } }] }
          : { text: 'No.' };
      }
      if (request.round !== MANY_FILES / FILES_PER_ROUND) return reads(request, MANY_FILES) ?? { text: 'Yes.' };
      await gate.wait();
      return { toolCalls: [{ name: 'manometer_recall', input: { ref: '0.1' } }] };
    });
    const first = say(editor, 'The first chat');
    await gate.reached;
    await editor.command('workbench.action.openChat');
    await editor.page.locator('.editor-instance .interactive-input-editor').waitFor();
    const second = await say(editor, 'The second chat');
    const small = lastCall();
    expect(small.messages.at(-1).text).toContain('Nothing is stored under this reference in this chat');

    gate.release();
    expect((await first).metadata.sessionId).not.toBe(second.metadata.sessionId);
    expect(lastCall().messages.at(-1).text).toBe(fileText(0));
    await expectGaugeNear(small.promptTokens);
    await editor.command('workbench.action.closeAllEditors');
  });

  test('goes on after Delete Stored Data', async () => {
    await work('Read everything', MANY_FILES);
    const deleted = editor.command('manometer.deleteStoredData');
    await editor.dialog('Delete');
    await deleted;
    expect(await editor.storedFiles('thread.jsonl')).toEqual([]);

    agent(({ round, messages }) => {
      const ref = /manometer_recall (\S+)\]/.exec(messages.find(({ role }) => role === 'tool').text)[1];
      return round === 0 ? { toolCalls: [{ name: 'manometer_recall', input: { ref } }] } : { text: 'Back.' };
    });
    await say(editor, 'Still there?');
    expect(lastCall().messages.at(-1).text).toBe(fileText(0));
  });
});

test('Stop Managing a Model takes it out of the picker', async () => {
  await editor.palette('Manometer: Stop Managing a Model');
  await editor.pick('Scripted (Manometer)');
  await eventually(() => editor.models('manometer')).toEqual([]);
});
