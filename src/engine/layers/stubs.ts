import * as v from 'valibot';
import { head, oneLine, plural } from '../format';
import type { CallEntry, Entry } from '../thread';
import { reportIn } from './reports';
import { COMMAND_KEYS, parseArguments, type Target } from './target';

const MARK = '[evicted';
const STUB = /(?:^|")\[evicted: /;
const LONGEST_STUB = 2000;
/** The call beside a result's stub says more of the target. */
const LABEL_LENGTH = { words: 16, name: 32, command: 32 };
/** Says nothing of what the command does, and would fill its label. */
const CHANGE_OF_FOLDER = /^cd +("[^"]*"|\S+) *(&&|;) */;
/** Shorter arguments, such as a path, stay in a stubbed call. */
const LONGEST_VALUE = 100;
const Description = v.pipe(v.string(), v.nonEmpty(), v.maxLength(LONGEST_VALUE));
const LONGEST_LIST = 4;
/** They say how a command ran, not what it did, and most calls repeat them. No tool requires one. */
const RUN_OPTIONS = [
  ...['workdir', 'timeout_ms', 'yield_time_ms', 'max_output_tokens', 'login', 'tty'],
  ...['sandbox_permissions', 'justification', 'prefix_rule'],
];

export function isStub(text: string): boolean {
  return text.length < LONGEST_STUB && STUB.test(text);
}

/** The entry with other text in place of all its content. */
export function withText(entry: Entry, text: string): Entry {
  return { ...entry, id: `${entry.id}~${text.length}`, text, images: undefined, hiddenTokens: undefined };
}

/** The end of a path says more than its start, and the start of anything else more than its end. */
export function shortLabel({ label, path }: Target, length: number): string {
  return label === path && label.length > length ? `…${tail(label, length - 1)}` : oneLine(label, length);
}

/** A file's name, or the first whole words of anything else. */
function briefLabel({ label, path }: Target): string {
  const name = path?.split(/[\\/]/).findLast(Boolean);
  if (name) return oneLine(name, LABEL_LENGTH.name);
  const words = label.replace(CHANGE_OF_FOLDER, '');
  const end = words.length > LABEL_LENGTH.words ? words.lastIndexOf(' ', LABEL_LENGTH.words) : -1;
  return end > 0 ? `${words.slice(0, end)}…` : oneLine(words, LABEL_LENGTH.name);
}

/** `pointer` says how to get the content back. */
export function resultStub(result: Entry, tool: string, target: Target, pointer: string): string {
  const facts = [
    `${tool} ${briefLabel(target)}`.trim(),
    `${result.text.length} chars`,
    result.images?.length ? plural(result.images.length, 'image') : '',
    result.kind === 'result' && result.failed ? 'failed' : '',
  ];
  return `${MARK}: ${facts.filter(Boolean).join(', ')}; ${pointer}]`;
}

/** The envelope around it already says whose report it was. */
export function reportStub({ text }: Entry, pointer: string): string {
  return reportIn(text)?.withBody(plainStub(text, pointer)) ?? text;
}

function plainStub(text: string, pointer: string): string {
  return `${MARK}: ${text.length} chars; ${pointer}]`;
}

/** JSON arguments stay a JSON object with the same keys and types, but for a command's options. Free text stays free text. */
export function argumentsStub(call: CallEntry, target: Target, pointer: string): string {
  const fields = parseArguments(call.text);
  if (!fields) return resultStub(call, call.tool, target, pointer);
  const stub = plainStub(call.text, pointer);
  const command = COMMAND_KEYS.map((key) => fields[key]).find((value) => typeof value === 'string');
  const kept = Object.entries(fields).filter(([key]) => !(command && RUN_OPTIONS.includes(key)));
  const losesOptions = kept.length < Object.keys(fields).length;
  const isDescribed = v.is(Description, fields.description);
  let hasPointer = false;
  const shrunk = JSON.stringify(Object.fromEntries(kept), (_key, value: unknown) => {
    if (Array.isArray(value) && value.length > LONGEST_LIST) return value.slice(0, 1);
    if (typeof value !== 'string' || value === target.path) return value;
    if (value.length <= LONGEST_VALUE && !(losesOptions && value === command)) return value;
    if (hasPointer) return `${MARK}]`;
    hasPointer = true;
    // A command is its own target, so its start stays, unless the call describes it.
    const isNamed = value === command ? isDescribed : target.path !== undefined;
    return isNamed ? stub : `${stub} ${oneLine(value.replace(CHANGE_OF_FOLDER, ''), LABEL_LENGTH.command)}`;
  });
  return hasPointer ? shrunk : JSON.stringify({ ...parseArguments(shrunk), evicted: stub });
}

/** A stub for the start of a text, followed by the share of it that stays. It is no stub yet, so the rest can go later. */
export function beforeEnd(stub: string, text: string, share: number): string {
  return `[the start is ${stub.slice(1)}\n${tail(text, Math.ceil(share * text.length))}`;
}

/** Keeps `length` characters, half from each end. */
export function clip(text: string, length: number, notice: string): string {
  const half = Math.max(0, Math.floor(length / 2));
  return `${head(text, half)}\n[${notice}]\n${tail(text, half)}`;
}

function tail(text: string, length: number): string {
  return text.slice(Math.max(0, text.length - length)).replace(/^[\udc00-\udfff]/, '');
}
