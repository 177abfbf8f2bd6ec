import { parseArgs } from 'node:util';
import { version } from '../../package.json';
import { fields } from '../agents/narrow';
import { currentPlace } from '../agents/place';
import { oneLine, parseTokens } from '../engine/format';
import { DEFAULT_SETTINGS } from '../engine/settings';
import { causeOf, errorCode } from '../errors';
import { HELP } from './help';
import { replay } from './replay';
import { sessionsHere } from './sessions-here';
import { status } from './status';
import { trim } from './trim';
import type { Verb, VerbOptions } from './verb';

const VERBS = new Map<string, Verb>(Object.entries({ status, replay, trim }));
const OPTIONS = {
  json: { type: 'boolean' },
  ladder: { type: 'boolean' },
  out: { type: 'string' },
  'context-window': { type: 'string' },
  'max-output': { type: 'string' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const;
const EXIT = { ok: 0, unreadable: 1, usage: 2 };

interface Output {
  readonly json: boolean;
  /** A session can span files, as after a revert in Codex. The first stands for it. */
  readonly onePerSession: boolean;
}

async function main(): Promise<number> {
  const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
  const [name, ...named] = positionals;
  if (values.version || values.help || name === undefined) {
    console.log(values.version ? version : HELP);
    return EXIT.ok;
  }
  const verb = VERBS.get(name);
  if (!verb) throw new Error(`there is no command "${name}"`);
  if (values.ladder && name !== 'replay') throw new Error('--ladder goes with replay');
  if (values.out !== undefined && name !== 'trim') throw new Error('--out goes with trim');
  if (name === 'trim' && named.length === 0) throw new Error('trim needs the file of a session');

  const limits = {
    contextWindow: tokenOption('--context-window', values['context-window']),
    maxOutput: tokenOption('--max-output', values['max-output']),
  };
  const options: VerbOptions = {
    place: currentPlace([process.cwd()]),
    settings: { ...DEFAULT_SETTINGS, models: { '*': limits } },
    ladder: values.ladder ?? false,
    out: values.out,
  };
  const files = named.length > 0 ? named : sessionsHere(options.place);
  if (files.length === 0) console.error('manometer: no agent session was found for this folder');
  return runEach(verb, files, options, { json: values.json ?? false, onePerSession: named.length === 0 });
}

async function runEach(
  verb: Verb,
  files: readonly string[],
  options: VerbOptions,
  { json, onePerSession }: Output,
): Promise<number> {
  const printed = new Set<unknown>();
  let exit = EXIT.ok;
  for (const [i, file] of files.entries()) {
    try {
      const outcome = await verb(file, options);
      const { sessionId = file } = fields(outcome.json);
      if (onePerSession && printed.has(sessionId)) continue;
      printed.add(sessionId);
      console.log(json ? JSON.stringify({ file, ...outcome.json }) : (i > 0 ? '\n' : '') + outcome.text());
    } catch (error) {
      exit = EXIT.unreadable;
      if (json) console.log(JSON.stringify({ file, error: causeOf(error) }));
      else console.error(oneLine(`manometer: ${file}: ${causeOf(error)}`, 2000));
    }
  }
  return exit;
}

function tokenOption(flag: string, value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  const tokens = parseTokens(value);
  if (!tokens) throw new Error(`${flag} takes a number of tokens, such as 200000 or 200k, not "${value}"`);
  return tokens;
}

// A reader such as `head` may leave before the output ends.
process.stdout.on('error', (error) => process.exit(errorCode(error) === 'EPIPE' ? EXIT.ok : EXIT.unreadable));

main().then(
  (exit) => {
    process.exitCode = exit;
  },
  (error: unknown) => {
    console.error(`manometer: ${oneLine(causeOf(error), 2000)}\nSee "manometer --help".`);
    process.exitCode = EXIT.usage;
  },
);
