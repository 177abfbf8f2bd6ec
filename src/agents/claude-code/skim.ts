import type { Usage } from '../../engine/recorder';
import type { Skimmed } from '../agent';
import { fields, parseJson, time } from '../narrow';
import { SeenIds } from './seen-ids';
import { promptTokensOf } from './usage';

/** Reaches past the fields that come before a row's content, and back over the usage of a reply. */
const END_CHARACTERS = 1536;

// A quote inside a string is escaped, so these match only the structure of a row, never its text.
const BOOKKEEPING =
  /^\{\s*"type":\s*"(?:api-request|file-history-|queue-operation|last-prompt|cost-state|permission-mode|mode"|pr-link)/;
/** Passes over the plain fields of a row, and into its message or attachment. */
const OPENING = /\{(?:\s*"\w+":\s*(?:"[^"\\]*(?:\\.[^"\\]*)*"|\w+),)*\s*(?:"(message|attachment)":\s*\{\s*)?/y;
const SIDECHAIN = /"isSidechain":\s*true/;
const PROGRESS = /"type":\s*"progress"/;
const SUBTYPE = /"subtype":\s*"(\w+)"/;
const REPLY = /"model":\s*"([^"\\]+)",\s*"id":\s*"([^"\\]+)"|"id":\s*"([^"\\]+)",[^{[]*?"model":\s*"([^"\\]+)"/y;
const RESULT = /"role":\s*"user",\s*"content":\s*\[\s*\{\s*"(?:tool_use_id"|type":\s*"tool_result")/y;
const ATTACHMENT = /"type":\s*"(\w+)"/y;
/** Attachments and system rows that give a fact or an event. */
const TELLING = /^(model|prompt_snapshot|queued_command|compact_boundary)$/;
const PROMPT_FIGURES = /usage":\s*\{((?:\s*"\w*input_tokens":\s*\d+,){3})/g;
/** Only a list of several iterations has this after the usage. */
const SEVERAL = /\},\s*\{/g;
const IDENTITY = /uuid":\s*"([^"\\]+)"(?:,\s*"timestamp":\s*"([^"\\]+)")?/y;

const WITHOUT_TEXT: Skimmed = {};

/** Takes the usage of a reply whose text no longer matters. */
export type OnReply = (id: string, model: string, usage: Usage) => void;

/** Finds what the reader needs of a row without parsing it. It leaves any row of another shape to the parser. */
export class Skimmer {
  readonly #onReply: OnReply;
  readonly #seen = new SeenIds();
  #isSubagent: boolean | undefined;
  #replyId: string | undefined;
  #figures: string | undefined;

  constructor(onReply: OnReply) {
    this.#onReply = onReply;
  }

  skim(line: string): Skimmed | 'nothing' | undefined {
    if (BOOKKEEPING.test(line)) return 'nothing';
    const opening = matchAt(OPENING, line, 0);
    if (!opening) return undefined;
    const head = opening[0];
    const holds = opening[1];
    if (!holds && PROGRESS.test(head)) return 'nothing';
    const body = OPENING.lastIndex;
    const reply = holds === 'message' && matchAt(REPLY, line, body);
    if (reply) return this.#skimReply(line, reply, SIDECHAIN.test(head));

    const uuid = identityAfter(line, holds ? body : 0)?.[1];
    if (!uuid) return undefined;
    if (this.#seen.repeats(uuid)) return 'nothing';
    if (holds === 'message') return matchAt(RESULT, line, body) ? WITHOUT_TEXT : undefined;
    const kind = (holds ? matchAt(ATTACHMENT, line, body) : SUBTYPE.exec(head))?.[1];
    return kind && !TELLING.test(kind) ? WITHOUT_TEXT : undefined;
  }

  #skimReply(line: string, reply: RegExpExecArray, isSidechain: boolean): Skimmed | 'nothing' | undefined {
    const figures = matchAt(PROMPT_FIGURES, line, Math.max(0, line.length - END_CHARACTERS))?.[1];
    if (!figures) return undefined;
    const after = PROMPT_FIGURES.lastIndex;
    const identity = identityAfter(line, after);
    if (!identity?.[1]) return undefined;
    if (this.#seen.repeats(identity[1])) return 'nothing';
    // Early versions mix a sub-agent's replies with those of its parent.
    this.#isSubagent ??= isSidechain && line.includes('"agentId"');
    if (isSidechain !== this.#isSubagent || matchAt(SEVERAL, line, after)) return undefined;

    const id = reply[2] ?? reply[3] ?? '';
    const model = reply[1] ?? reply[4] ?? '';
    const isNew = id !== this.#replyId;
    if (!isNew && figures === this.#figures) return WITHOUT_TEXT;
    const promptTokens = promptTokensOf(fields(parseJson(`{${figures.slice(0, -1)}}`)));
    if (promptTokens === 0) return undefined;
    this.#replyId = id;
    this.#figures = figures;
    const usage = { promptTokens, at: time(identity[2]) };
    return { apply: () => this.#onReply(id, model, usage), reports: isNew };
  }
}

function matchAt(pattern: RegExp, line: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(line);
}

/** The search leaves out the opening quote, because it is much faster by a rarer first letter. */
function identityAfter(line: string, from: number): RegExpExecArray | null {
  let at = line.indexOf('uuid":', from);
  while (at > 0 && line[at - 1] !== '"') at = line.indexOf('uuid":', at + 1);
  return at > 0 ? matchAt(IDENTITY, line, at) : null;
}
