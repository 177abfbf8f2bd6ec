import type { Usage } from '../../engine/recorder';
import type { Skimmed } from '../agent';
import { time } from '../narrow';
import { SeenIds } from './seen-ids';
import { MADE_UP_MODEL } from './usage';

/** Reaches back from the end of a reply over its usage. */
const USAGE_CHARACTERS = 1536;

/** Builds a sticky pattern in which a space stands for any JSON spacing. */
const pattern = (source: string): RegExp => new RegExp(source.replaceAll(' ', '\\s*'), 'y');

// A quote inside a string is escaped, so these match only the structure of a row, never its text.
const PLAIN_FIELDS = String.raw`(?: "\w+": (?:"[^"\\]*(?:\\.[^"\\]*)*"|\w+),)* `;
const CHAIN = '(?=[^{]*?"isSidechain": (true|false)|)';
const RESULT = String.raw`"role": "user", "content": \[ \{ "(?:tool_use_id|type": "tool_result)"`;
const REPLY = String.raw`(?=[^{[]*?"model": "([^"\\]+)")(?=[^{[]*?"id": "([^"\\]+)")`;
/** Its groups: whether the row is a sidechain's, `message`, a result, a reply's model and id, an attachment's type. */
const OPENING = pattern(
  String.raw`\{${CHAIN}${PLAIN_FIELDS}(?:"(message)": \{ (?:(${RESULT})|${REPLY}|)|"attachment": \{ "type": "(\w+)")?`,
);
const FIGURE = String.raw`(?: "output_tokens": \d+,)? "\w*input_tokens": (\d+),?`;
const PROMPT_FIGURES = pattern(String.raw`usage": \{${FIGURE.repeat(3)}`);
const SEVERAL_ITERATIONS = pattern(String.raw`[^[]*\[ \{[^[\]]*?\}, \{`);
const UUID = pattern(String.raw`uuid": "([^"\\]+)"`);
const TIMESTAMP = pattern(String.raw`timestamp": "([^"\\]+)"`);

const NEVER_READ =
  /"type":\s*"(?:progress"|api-request|file-history-|queue-operation|last-prompt|cost-state|permission-mode|mode"|pr-link)/;
const SUBTYPE = /"subtype":\s*"(\w+)"/;
/** Attachments and system rows that give a fact or an event. */
const TELLING = new Set(['model', 'prompt_snapshot', 'queued_command', 'compact_boundary']);

const WITHOUT_TEXT: Skimmed = {};

/** Takes the usage of a reply whose text no longer matters. */
export type OnReply = (id: string, model: string, usage: Usage) => void;

/** Finds what the reader needs of a row without parsing it. It leaves any row of another shape to the parser. */
export class Skimmer {
  readonly #onReply: OnReply;
  readonly #seen = new SeenIds();
  #isSubagent: boolean | undefined;
  /** The newest reply that reported. The reader gets its rows and results whole, and so spots their repeats itself. */
  #replyId: string | undefined;
  /** An earlier reply that the log is repeating. The results that follow are repeats too. */
  #repeatedId: string | undefined;

  constructor(onReply: OnReply) {
    this.#onReply = onReply;
  }

  skim(line: string): Skimmed | 'nothing' | undefined {
    const opening = matchAt(OPENING, line, 0);
    if (!opening) return undefined;
    // Destructuring a match is slow enough to show here.
    const head = opening[0];
    if (opening[4] && opening[5]) return this.#skimReply(line, opening[5], opening[4], opening[1] === 'true');
    if (opening[3]) return this.#repeatedId ? 'nothing' : WITHOUT_TEXT;
    if (!opening[2] && !opening[6] && NEVER_READ.test(head)) return 'nothing';

    const uuid = stringAt(line, 'uuid":', UUID, 0);
    if (!uuid) return undefined;
    if (this.#seen.repeats(uuid)) return 'nothing';
    this.#repeatedId = undefined;
    if (opening[2]) return undefined;
    const kind = opening[6] ?? SUBTYPE.exec(head)?.[1];
    return kind && !TELLING.has(kind) ? WITHOUT_TEXT : undefined;
  }

  #skimReply(line: string, id: string, model: string, isSidechain: boolean): Skimmed | 'nothing' | undefined {
    if (model === MADE_UP_MODEL) return undefined;
    // Early versions mix a sub-agent's replies with those of its parent.
    this.#isSubagent ??= isSidechain && line.includes('"agentId"');
    if (isSidechain !== this.#isSubagent) return undefined;
    if (id === this.#repeatedId) return 'nothing';
    if (id === this.#replyId) {
      this.#repeatedId = undefined;
      return WITHOUT_TEXT;
    }

    const usageAt = keyIndex(line, 'usage":', line.length - USAGE_CHARACTERS);
    // A tool's input may have keys of the same names, so the row's own are looked for after the usage first.
    const uuid = stringAt(line, 'uuid":', UUID, usageAt) ?? stringAt(line, 'uuid":', UUID, 0);
    if (uuid && this.#seen.repeats(uuid)) {
      this.#repeatedId = id;
      return 'nothing';
    }
    this.#repeatedId = undefined;
    const figures = matchAt(PROMPT_FIGURES, line, usageAt);
    if (!uuid || !figures) return undefined;
    const after = PROMPT_FIGURES.lastIndex;
    if (line.includes('[', after) && matchAt(SEVERAL_ITERATIONS, line, after)) return undefined;

    const promptTokens = Number(figures[1]) + Number(figures[2]) + Number(figures[3]);
    if (promptTokens === 0) return undefined;
    this.#replyId = id;
    const at = time(stringAt(line, 'timestamp":', TIMESTAMP, after) ?? stringAt(line, 'timestamp":', TIMESTAMP, 0));
    return { apply: () => this.#onReply(id, model, { promptTokens, at }), reports: true };
  }
}

function matchAt(sticky: RegExp, line: string, index: number): RegExpExecArray | null {
  sticky.lastIndex = index;
  return index < 0 ? null : sticky.exec(line);
}

/** `key` lacks its opening quote, because the search is much faster by a rarer first letter. */
function keyIndex(line: string, key: string, from: number): number {
  let index = line.indexOf(key, from);
  while (index > 0 && line[index - 1] !== '"') index = line.indexOf(key, index + 1);
  return index;
}

function stringAt(line: string, key: string, sticky: RegExp, from: number): string | undefined {
  return matchAt(sticky, line, keyIndex(line, key, from))?.[1];
}
