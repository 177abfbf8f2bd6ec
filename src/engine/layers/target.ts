import * as v from 'valibot';
import { oneLine } from '../format';
import type { CallEntry } from '../thread';

/** What a tool call works on. */
export interface Target {
  /** A path, a command, a pattern or an address, on one line. Empty where the arguments name none. */
  readonly label: string;
  /** The file that it reads or changes, as the call spells it. */
  readonly path?: string;
  readonly isRead: boolean;
  /** It reads a range of the file. */
  readonly isPartial: boolean;
}

const PATH_KEYS = ['file_path', 'filePath', 'absolute_path', 'notebook_path', 'target_file', 'path'];
export const COMMAND_KEYS = ['command', 'cmd'];
const OTHER_KEYS = ['pattern', 'query', 'url', 'urls', 'dir_path', 'description', 'skill', 'reference'];
const RANGE_KEYS = ['offset', 'limit', 'startLine', 'endLine', 'start_line', 'end_line', 'view_range', 'pages'];
const READ_TOOL = /^(copilot_)?(read|view|read_?file|view_image)$/i;
const READ_COMMAND = /^(cat|nl -ba|sed -n \S+|head(?: -n)?(?: -?\d+)?) +(["']?)([^\s"'|&;<>*-][^\s"'|&;<>*]*)\2$/;
const PATCHED_FILE = /\*\*\* (?:Add|Update|Delete) File: (.+)/;

/** A call may be a stub before its result is. What is left of its command follows this. */
const STUB_START = /^\[evicted: [^\]]*\] ?/;

const Arguments = v.record(v.string(), v.unknown());

/** Undefined for a tool that takes free text, such as a patch. */
export function parseArguments(text: string): Record<string, unknown> | undefined {
  if (!/^\s*\{/.test(text)) return undefined;
  try {
    return v.parse(Arguments, JSON.parse(text));
  } catch {
    return undefined;
  }
}

export function targetOf({ tool, text }: Pick<CallEntry, 'tool' | 'text'>): Target {
  const fields = parseArguments(text);
  const first = (keys: readonly string[]): string | undefined =>
    keys.map((key) => wording(fields?.[key])).find(Boolean);
  const command = first(COMMAND_KEYS);
  const other = first(OTHER_KEYS);
  const patched = PATCHED_FILE.exec((fields ? first(['input', 'patch']) : text) ?? '')?.[1];
  // A search names a folder beside its pattern.
  const path = patched ?? (fields?.pattern || fields?.query ? undefined : first(PATH_KEYS));
  if (path) {
    const isPartial = RANGE_KEYS.some((key) => fields?.[key] !== undefined);
    return { label: oneLine(path, 200), path, isRead: READ_TOOL.test(tool) || command === 'view', isPartial };
  }
  const wordings = [command, other, fields ? '' : text].map((words) => words?.replace(STUB_START, ''));
  const read = READ_COMMAND.exec(command ?? '');
  return {
    label: oneLine(wordings.find(Boolean) ?? '', 200),
    path: read?.[3],
    isRead: read !== null,
    isPartial: read !== null && !/^(cat|nl)/.test(read[0]),
  };
}

function wording(value: unknown): string | undefined {
  if (!Array.isArray(value)) return typeof value === 'string' ? value : undefined;
  // Codex wraps a command as ["bash", "-lc", command].
  return value
    .slice(value[1] === '-lc' || value[1] === '-c' ? 2 : 0)
    .filter((word) => typeof word === 'string')
    .join(' ');
}
