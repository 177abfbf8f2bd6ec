/**
 * Real VS Code (code-server) in Chromium, with the packaged VSIX, the real Copilot agent and a scripted model.
 *
 *   const editor = useEditor({ files: { 'a.ts': 'let a;' } });      // one editor for the whole test file
 *
 *   test('the gauge follows a chat', async () => {
 *     editor.model.script = ({ round }) =>
 *       round === 0 ? readFileCall(join(editor.sandbox.workspace, 'a.ts')) : { text: 'Done.' };
 *     await editor.chat('Read a.ts');
 *     await eventually(() => editor.statusText()).toContain('%');
 *     await editor.palette('Manometer: Show Panel');
 *     await (await editor.webview()).getByText('Ladder').waitFor();
 *     await editor.screenshot('panel');                             // test-results/panel.png
 *   });
 *
 * `Editor` (editor.ts) has commands, chat, settings and the log; `Workbench` (workbench.ts) has what a person sees.
 * A failed test prints Manometer's log and leaves a screenshot.
 */
import { cp, rm, symlink } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { afterAll, afterEach, beforeAll, inject } from 'vitest';
import { startCodeServer } from '../../../scripts/lib/code-server.mjs';
import { modernNode } from '../../../scripts/lib/node.mjs';
import { chatCompletions } from '../../model/chat-completions';
import { type ModelServer, startModelServer, type Wire } from '../../model/server';
import { openBrowser } from './browser.mjs';
import { Driver } from './driver';
import { Editor } from './editor';
import { NEVER_SAVE, patchWorkbench, SHOW_EVERY_TOAST } from './patches';
import { createSandbox, type Sandbox, writeFiles } from './sandbox';

export { writeFiles } from './sandbox';
export { isSummaryRequest, readFileCall, sourceFile } from './scripts';
export { eventually, retry } from './workbench';
export type { Editor };

export interface ScriptedModel {
  id: string;
  name?: string;
  maxInputTokens: number;
  maxOutputTokens: number;
}

export interface EditorOptions {
  /** Files of the workspace folder, by relative path. */
  files?: Record<string, string>;
  settings?: Record<string, unknown>;
  /** `false` skips Copilot's start-up. */
  copilot?: boolean;
  /** Offered to Copilot under the vendor `customendpoint`. The first is the default of `editor.chat`. */
  models?: ScriptedModel[];
  /** Further formats for the model server, for other agents. */
  wires?: Wire[];
  /** Folders of further extensions to install. */
  extensions?: string[];
  /** `untrusted` opens the folder in Restricted Mode; `empty` opens no folder. */
  window?: 'trusted' | 'untrusted' | 'empty';
  /** Rules out the periodic save that writes chats to disk. Desktop VS Code saves once a minute, code-server every 5 s. */
  neverSave?: boolean;
  deviceScaleFactor?: number;
  /** `false` leaves it to the test, or to VS Code, to activate Manometer. */
  activate?: boolean;
  /** Runs before VS Code starts, and may return variables for its environment. */
  prepare?(sandbox: Sandbox, model: ModelServer): Promise<Record<string, string> | undefined>;
}

const DEFAULT_MODEL = { id: 'scripted', name: 'Scripted', maxInputTokens: 100_000, maxOutputTokens: 4000 };
const UNTRUSTED = { 'security.workspace.trust.startupPrompt': 'never' };

async function installExtensions({ profile }: Sandbox, others: string[]) {
  const folder = join(profile, 'extensions');
  await cp(inject('installedExtensions'), folder, { recursive: true });
  for (const source of [join(import.meta.dirname, 'driver'), ...others]) {
    await cp(source, join(folder, basename(source)), { recursive: true });
  }
  // Without its list, VS Code takes every folder that it finds.
  await rm(join(folder, 'extensions.json'));
}

async function offerModels({ user }: Sandbox, server: ModelServer, scripted: ScriptedModel[]) {
  const url = `${server.url}/v1/chat/completions`;
  const models = scripted.map((model) => ({ name: model.id, url, toolCalling: true, vision: true, ...model }));
  const groups = [{ name: 'Scripted', vendor: 'customendpoint', apiType: 'chat-completions', models }];
  await writeFiles(user, { 'chatLanguageModels.json': JSON.stringify(groups) });
}

async function launch(options: EditorOptions, defer: (stop: () => unknown) => void) {
  const { copilot = true, window = 'trusted' } = options;
  const models = copilot ? (options.models ?? [DEFAULT_MODEL]) : [];
  const hideChat = copilot ? {} : { 'workbench.secondarySideBar.defaultVisibility': 'hidden' };

  const sandbox = await createSandbox({ ...UNTRUSTED, ...hideChat, ...options.settings });
  defer(sandbox.remove);
  const model = await startModelServer([chatCompletions, ...(options.wires ?? [])]);
  defer(model.close);
  const socket = join(sandbox.root, 'driver.sock');
  const driver = new Driver(socket);

  await symlink(await modernNode(), join(sandbox.bin, 'node'));
  await writeFiles(sandbox.workspace, options.files ?? {});
  await installExtensions(sandbox, options.extensions ?? []);
  if (copilot) await offerModels(sandbox, model, models);
  const env = {
    ...sandbox.env,
    MANOMETER_TEST_DRIVER: socket,
    // The model server refuses to tunnel, so whatever Copilot would fetch stays on this machine.
    HTTPS_PROXY: model.url,
    NO_PROXY: '127.0.0.1',
    ...(await options.prepare?.(sandbox, model)),
  };
  const flags = window === 'untrusted' ? [] : ['--disable-workspace-trust'];
  const server = await startCodeServer({ profile: sandbox.profile, env, flags });
  defer(server.stop);
  const { browser, page } = await openBrowser(server, options.deviceScaleFactor);
  defer(() => browser.close());
  defer(() => driver.close());

  await patchWorkbench(page, options.neverSave ? [SHOW_EVERY_TOAST, NEVER_SAVE] : [SHOW_EVERY_TOAST]);
  const query = new URLSearchParams(window === 'empty' ? { ew: 'true' } : { folder: sandbox.workspace });
  await driver.connectAfter(() => page.goto(`${server.url}/?${query}`, { waitUntil: 'commit' }));
  const editor = new Editor({ page, driver, sandbox, model, modelIds: models.map(({ id }) => id) });
  if (options.activate !== false) await editor.manometerReady();
  if (copilot) await editor.enableCopilot();
  return editor;
}

/** One editor for the enclosing file or `describe`. The returned object works once that suite has started. */
export function useEditor(options: EditorOptions = {}): Editor {
  const stops: (() => unknown)[] = [];
  const editor: Editor = Object.create(Editor.prototype);

  beforeAll(async () => {
    Object.assign(editor, await launch(options, (stop) => stops.unshift(stop)));
  });
  afterEach(async ({ task }) => {
    if (task.result?.state !== 'fail') return;
    const screenshot = await editor.screenshot(`failed-${task.name}`);
    console.error(`Screenshot: ${screenshot}\nManometer's log:\n${await editor.log()}`);
  });
  afterAll(async () => {
    for (const stop of stops) await stop();
  });
  return editor;
}
