import { readFileSync } from 'node:fs';
import path from 'node:path';
import { fields, parseJson, text } from '../agents/narrow';
import { sessionKey } from '../engine/session';
import { loadPins } from '../store/pins';
import { HOOK_HOSTS } from './kinds';
import { rungNote } from './rungs';

const STANDARD_INPUT = 0;
/** This bundle runs from its copy in `<global storage>/hook`. */
const GLOBAL_STORAGE = path.dirname(__dirname);

async function pinsNote(key: string): Promise<string | undefined> {
  const pins = await loadPins(GLOBAL_STORAGE, key);
  if (pins.length === 0) return undefined;
  return ['The user pinned these standing instructions for this session:', ...pins].join('\n\n');
}

async function main([agent, hook]: readonly string[]): Promise<void> {
  const input = fields(parseJson(readFileSync(STANDARD_INPUT, 'utf8')));
  const host = HOOK_HOSTS.find((candidate) => candidate.agent.id === agent);
  const [id, file, cwd] = [input.session_id, input.transcript_path, input.cwd].map(text);
  // A sub-agent's events carry the id and the log of its parent, whose context is another.
  if (!host || id === undefined || input.agent_id) return;

  const key = sessionKey(host.agent.id, id);
  const additionalContext =
    hook === 'pins' ? await pinsNote(key) : file && (await rungNote(GLOBAL_STORAGE, host, { key, file, cwd }));
  if (!additionalContext) return;
  console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: input.hook_event_name, additionalContext } }));
}

// An agent shows a failing hook to the user at every step, and some exit codes stop its turn.
main(process.argv.slice(2)).catch(() => {});
