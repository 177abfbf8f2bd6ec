import { mkdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { getNodeValue, type Node, parseTree } from 'jsonc-parser';
import writeFileAtomic from 'write-file-atomic';
import { type Fields, isFields, parseJson } from '../agents/narrow';
import { causeOf, errorCode } from '../errors';
import { append, memberOf, remove } from './json-edit';
import { HOOKS, type HookEntry, type HookName } from './kinds';
import { LAUNCHER_NAME } from './launcher';

/** An agent's settings as they are on disk. `text` is empty for a file that is not there. */
export interface SettingsFile {
  readonly file: string;
  readonly text: string;
}

interface OwnHandler {
  readonly event: string;
  readonly node: Node;
}

const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const isBlank = (text: string): boolean => text.trim() === '';

/** Throws for a file that the agent could not read either, so that it is never overwritten. */
export async function readSettings(file: string): Promise<SettingsFile> {
  try {
    const text = decoder.decode(await readFile(file));
    if (isBlank(text)) return { file, text };
    const settings = parseJson(text.trimStart());
    if (!isFields(settings)) throw new Error('it is not a valid JSON object');
    const { hooks = {} } = settings;
    const events = HOOKS.flatMap((hook) => Object.keys(hook.events));
    if (!isFields(hooks) || events.some((event) => event in hooks && !Array.isArray(hooks[event]))) {
      throw new Error('its "hooks" are not lists by event');
    }
    return { file, text };
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return { file, text: '' };
    throw new Error(`${file} was left as it is: ${causeOf(error)}.`);
  }
}

/** Refuses if the file is no longer what the user was shown. Keeps its mode, and a link to it stays a link. */
export async function writeSettings({ file, text }: SettingsFile, changed: string): Promise<void> {
  if ((await readSettings(file)).text !== text)
    throw new Error(`${file} changed meanwhile, and was left as it is. Try again.`);
  await mkdir(path.dirname(file), { recursive: true });
  await writeFileAtomic(file, changed).catch((error: unknown) => {
    throw new Error(`${file} was left as it is: ${causeOf(error)}.`);
  });
}

/** A space for the byte order mark keeps the offsets. */
const treeOf = (text: string): Node | undefined => parseTree(text.replace(/^\ufeff/, ' '));

function commandLine(handler: Node): string {
  return ['command', 'args']
    .flatMap((key) => memberOf(handler, key) ?? [])
    .flatMap(getNodeValue)
    .join(' ');
}

function ownHandlers(text: string): OwnHandler[] {
  const launcher = new RegExp(`[\\\\/]${LAUNCHER_NAME}\\.(sh|cmd)\\b`);
  return (memberOf(treeOf(text), 'hooks')?.children ?? []).flatMap(({ children: [name, groups] = [] }) =>
    (groups?.children ?? [])
      .flatMap((group) => memberOf(group, 'hooks')?.children ?? [])
      .filter((node) => launcher.test(commandLine(node)))
      .map((node) => ({ event: String(name?.value), node })),
  );
}

export function connectedHooks(text: string): HookName[] {
  const commands = ownHandlers(text).map(({ node }) => commandLine(node));
  return HOOKS.map(({ name }) => name).filter((name) =>
    commands.some((line) => new RegExp(` ${name}( 2>|$)`).test(line)),
  );
}

/** The settings with exactly these hooks of Manometer's. Every other character stays. */
export function withHooks(text: string, entries: readonly HookEntry[]): string {
  // One that is already right stays in its place, by which Codex knows that it is trusted.
  const matches = (own: OwnHandler, { event, handler }: HookEntry): boolean =>
    own.event === event && isDeepStrictEqual({ ...getNodeValue(own.node) }, handler);

  const unwanted = ownHandlers(text).find((own) => !entries.some((entry) => matches(own, entry)));
  if (unwanted) return withHooks(remove(text, withEmptiedParents(unwanted.node)), entries);
  return entries
    .filter((entry) => !ownHandlers(text).some((own) => matches(own, entry)))
    .reduce((source, { event, matcher, handler }) => addGroup(source, event, { matcher, hooks: [handler] }), text);
}

/** The handler, or else its group, its event or `hooks`, as far as they hold nothing else. */
function withEmptiedParents(handler: Node): Node {
  const handlers = handler.parent;
  const group = handlers?.parent?.parent;
  const groups = group?.parent;
  const events = groups?.parent?.parent;
  if (!group || handlers?.children?.length !== 1) return handler;
  if (groups?.children?.length !== 1) return group;
  return events?.children?.length === 1 ? events : groups;
}

function addGroup(text: string, event: string, group: Fields): string {
  const root = treeOf(text);
  if (!root) return addGroup('{}\n', event, group);
  const events = memberOf(root, 'hooks');
  if (!events) return append(text, root, { [event]: [group] }, 'hooks');
  const groups = memberOf(events, event);
  return groups ? append(text, groups, group) : append(text, events, [group], event);
}
