import { parseArguments, targetOf } from './layers/target';
import type { CallEntry } from './thread';

/** A command that prints one file, at the start of a line or of a step in a chain. */
const PRINTS_FILE =
  /(?:^|&&|;)\s*(?:\S*\/)?(?:cat(?: -n)?|nl(?: -ba)?|sed -n \S+|(?:head|tail)(?: -n)?(?: [-+]?\d+)?|Get-Content(?: -Raw)?) +(?:'([^'\n]+)'|"([^"\n$]+)"|([^\s'"|&;<>*$-][^\s'"|&;<>*$]*))(?= *(?:$|&&|;|\||2>))/gm;
/** Codex's newer models call their tools from a script. */
const COMMAND_IN_SCRIPT = /\bcmd["']?: *(["'`])((?:\\.|(?!\1)[^\\])*)\1/g;

function commandsOf(text: string): string[] {
  const given = parseArguments(text);
  if (given) return [given.cmd, given.command].flat().filter((command) => typeof command === 'string');
  return [...text.matchAll(COMMAND_IN_SCRIPT)].map(([, , literal = '']) =>
    literal.replace(/\\(.)/g, (_, escaped: string) => (escaped === 'n' ? '\n' : escaped)),
  );
}

/** The files whose content a call brought into the context, with a reading tool or through a shell. */
export function filesRead(call: Pick<CallEntry, 'tool' | 'text'>): string[] {
  const { isRead, path } = targetOf(call);
  if (isRead && path !== undefined) return [path];
  return commandsOf(call.text).flatMap((command) =>
    [...command.matchAll(PRINTS_FILE)].flatMap(([, single, double, bare]) => single ?? double ?? bare ?? []),
  );
}
