import * as v from 'valibot';
import { resolveBudget } from '../../../src/engine/budget';
import { recall } from '../../../src/engine/layers/recall';
import { recordUsage, runLadder } from '../../../src/engine/layers/run';
import { EMPTY_STATE, LadderStateSchema } from '../../../src/engine/layers/state';
import { DEFAULT_SETTINGS } from '../../../src/engine/settings';
import { createSizer } from '../../../src/engine/sizing';

export const CLAUDE = 'claude-sonnet-4-5';
export const GPT = 'gpt-5';
export const RULE = 'Never touch the billing folder.';

const FILLER = 'alpha or beta gamma delta\n'.repeat(160_000);

/** A managed chat: the host's thread, what Manometer keeps of it, and a provider that counts in its own way. */
export class Chat {
  entries = [];
  state = EMPTY_STATE;
  anchors = [];
  pins = [];
  archives = new Map();
  /** Each request that was sent, with its true size. */
  calls = [];
  prompts = [];
  /** How many times its estimate each entry really takes, by id. */
  skews = new Map();
  summary = async () => ({ text: `Goal: ${this.text(300)}` });
  #next = 0;

  constructor({ window = 200_000, maxOutput = 16_000, overhead = 18_000, model = GPT, settings = {} } = {}) {
    this.model = model;
    this.size = createSizer(model);
    this.settings = { ...DEFAULT_SETTINGS, ...settings };
    this.budget = resolveBudget({ user: { contextWindow: window, maxOutput: maxOutput || undefined } });
    this.limit = this.budget.inputLimit;
    this.toolTokens = overhead - this.size(this.add('system', this.text(1000)));
    this.add('user', RULE);
  }

  /** Text of about that many tokens, unlike any other. */
  text(tokens) {
    const sample = this.size({ kind: 'assistant', text: FILLER.slice(0, 26_000) });
    const length = Math.round((tokens * 26_000) / sample);
    return `<${this.#next++}>${FILLER.slice(0, length)}`;
  }

  add(kind, text, more = {}) {
    const entry = { kind, id: `e${this.#next++}`, text, ...more };
    this.entries.push(entry);
    return entry;
  }

  call(tool, input) {
    return this.add('call', JSON.stringify(input), { tool, callId: `c${this.#next}` });
  }

  answer({ callId }, tokens, more = {}) {
    return this.add('result', this.text(tokens), { callId, ...more });
  }

  /** One answer of the model, and the results of its calls. Returns the results. */
  round({ results = [1000], prose = 0, thinking = 0, written = 0, tool = 'read_file', path = '', skew = 1 } = {}) {
    const from = this.entries.length;
    if (thinking) this.add('thinking', this.text(thinking));
    if (prose || results.length === 0) this.add('assistant', this.text(prose));
    const calls = results.map(() =>
      this.call(tool, { filePath: path || `src/f${this.#next}.ts`, ...(written && { content: this.text(written) }) }),
    );
    const answers = calls.map((call, i) => this.answer(call, results[i]));
    for (const { id } of this.entries.slice(from)) this.skews.set(id, skew);
    return answers;
  }

  inputs(more = {}) {
    const { entries, state, anchors, model, budget, settings, toolTokens, pins } = this;
    const summarize = (request) => {
      this.prompts.push(request.prompt);
      return this.summary(request);
    };
    const callIndex = this.calls.length;
    const fixed = { model, budget, settings, toolTokens, pins, summarize };
    return { ...fixed, entries: [...entries], state, anchors, callIndex, ...more };
  }

  keep(outcome) {
    this.state = outcome.state;
    this.anchors = outcome.anchors;
    for (const archive of outcome.archives) this.archives.set(archive.eventId, archive);
    return outcome;
  }

  async send(more = {}) {
    const outcome = this.keep(await runLadder(this.inputs(more)));
    const entries = outcome.request.map(({ entry }) => entry);
    const tokens = outcome.request.reduce(
      (total, { entry, stored }) => total + Math.round(this.size(entry) * (this.skews.get(stored?.id) ?? 1)),
      this.toolTokens,
    );
    Object.assign(this, recordUsage(outcome, tokens));
    const call = { ...outcome, entries, tokens, kinds: outcome.events.map(({ kind }) => kind) };
    this.calls.push(call);
    return call;
  }

  async rounds(count, shape = {}) {
    for (let i = 0; i < count; i++) {
      this.round(shape);
      await this.send();
    }
    return this.calls.at(-1);
  }

  /** Goes on until an event of that kind, and returns its call. */
  async until(kind, shape = {}) {
    for (let i = 0; i < 2000; i++) {
      const call = await this.rounds(1, shape);
      if (call.kinds.includes(kind)) return call;
    }
    throw new Error(`no ${kind} event`);
  }

  reload() {
    this.state = v.parse(LadderStateSchema, JSON.parse(JSON.stringify(this.state)));
    this.anchors = JSON.parse(JSON.stringify(this.anchors));
  }

  /** Every page of what the first reference in a text names. */
  recall(text) {
    const [, eventId, ordinal] = /manometer_recall (\d+)(?:\.(\d+))?/.exec(text);
    const read = (page) => recall(this.archives.get(eventId), ordinal && Number(ordinal), page);
    return Array.from({ length: read(1).pages }, (_, i) => read(i + 1).text).join('');
  }
}

export const startsWith = (entries, prefix) =>
  prefix.every((entry, i) => entry.kind === entries[i]?.kind && entry.text === entries[i].text);
