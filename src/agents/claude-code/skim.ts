import type { Skimmed } from '../agent';
import { fields, parseJson } from '../narrow';
import { SeenIds } from './seen-ids';
import { usageOf } from './usage';

/** Reaches past the fields that come before a row's content. */
const HEAD_BYTES = 768;
/** Reaches back over the usage of a reply, and the fields after it. */
const TAIL_BYTES = 2048;
const CLOSING_BRACE = 0x7d;

// A quote inside a string is escaped, so these match only the structure of a row, never its text.
const BOOKKEEPING =
  /^\{\s*"type":\s*"(?:api-request|file-history-|queue-operation|last-prompt|cost-state|permission-mode|mode"|pr-link)/;
const KIND =
  /"(?:type":\s*"(progress|tool_result)"|tool_use_id"|role":\s*"(assistant)"|(data)":|attachment":\s*\{\s*"type":\s*"(\w+)"|subtype":\s*"(\w+)"|content":\s*")/;
/** Attachments and system rows that give a fact or an event. */
const TELLING = /^(model|prompt_snapshot|queued_command|compact_boundary)$/;
const SIDECHAIN = /"isSidechain":\s*true/;
const REPLY = /"(?:model":\s*"([^"\\]+)",\s*"id":\s*"([^"\\]+)"|id":\s*"([^"\\]+)",[^{[]*?"model":\s*"([^"\\]+)")/;
const USAGE = /"usage":\s*(\{(?:[^{}]*\{(?:[^{}]*\{[^{}]*\})*[^{}]*\})*[^{}]*\})/y;
const IDENTITY = /"uuid":\s*"([^"\\]+)",\s*"timestamp":\s*"([^"\\]+)"/g;
const UUID = /^uuid":\s*"([^"\\]+)"/;
const UUID_KEY = Buffer.from('uuid":');
const QUOTE = 0x22;

const WITHOUT_TEXT: Skimmed = {};

/** Finds in the two ends of a line what the reader needs of a row whose text no longer matters. */
export class Skimmer {
  readonly #seen = new SeenIds();
  #isSubagent: boolean | undefined;
  #replyId: string | undefined;
  #usage: string | undefined;

  skim(line: Buffer): Skimmed | 'nothing' | undefined {
    // A line that was cut short is left to the parser, which reports it.
    if (line.at(-1) !== CLOSING_BRACE && line.at(-2) !== CLOSING_BRACE) return undefined;
    const head = line.toString('latin1', 0, HEAD_BYTES);
    if (BOOKKEEPING.test(head)) return 'nothing';
    const kind = KIND.exec(head);
    if (!kind) return undefined;
    if (kind[1] === 'progress') return 'nothing';
    if (kind[3]) return undefined;
    if (kind[2]) return this.#skimReply(line, head);

    const uuid = uuidOf(line);
    if (uuid && this.#seen.repeats(uuid)) return 'nothing';
    const isPrompt = kind[0].startsWith('"content');
    return !uuid || isPrompt || TELLING.test(kind[4] ?? kind[5] ?? '') ? undefined : WITHOUT_TEXT;
  }

  #skimReply(line: Buffer, head: string): Skimmed | 'nothing' | undefined {
    const tail = line.toString('latin1', Math.max(0, line.length - TAIL_BYTES));
    USAGE.lastIndex = IDENTITY.lastIndex = tail.lastIndexOf('"usage":');
    const [, uuid, timestamp] = IDENTITY.exec(tail) ?? [];
    const usage = USAGE.exec(tail)?.[1];
    const reply = REPLY.exec(head);
    if (!uuid || !usage || !reply) return undefined;
    if (this.#seen.repeats(uuid)) return 'nothing';
    // Early versions mix a sub-agent's replies with those of its parent.
    const isSidechain = SIDECHAIN.test(head);
    this.#isSubagent ??= isSidechain && head.includes('"agentId"');
    if (isSidechain !== this.#isSubagent) return undefined;

    const id = reply[2] ?? reply[3];
    const isNew = id !== this.#replyId;
    if (!isNew && usage === this.#usage) return WITHOUT_TEXT;
    [this.#replyId, this.#usage] = [id, usage];
    const message = { id, model: reply[1] ?? reply[4], usage: fields(parseJson(usage)) };
    const row = { type: 'assistant', uuid, timestamp, isSidechain, message };
    return { row, reports: isNew && usageOf(row).promptTokens > 0 };
  }
}

/** The search is by the rarer letter, and is much faster than by the quote before it. */
function uuidOf(line: Buffer): string | undefined {
  let at = line.indexOf(UUID_KEY);
  while (at > 0 && line[at - 1] !== QUOTE) at = line.indexOf(UUID_KEY, at + 1);
  return at > 0 ? UUID.exec(line.toString('latin1', at, at + 96))?.[1] : undefined;
}
