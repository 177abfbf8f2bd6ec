import type { Usage } from '../../engine/recorder';
import { createSizer, sumTokens } from '../../engine/sizing';
import { type Context, isFromModel } from '../../engine/thread';
import type { Message, Tokens } from './message';

/** Sizing by characters is off by less than this share. */
const SIZING_ERROR = 0.4;
/** How many calls in a row it takes to overturn a settled view. */
const MOST_VOTES = 3;

/**
 * Works out what a call adds to the next prompt. In some sessions its thoughts count for the rest of the turn, and in
 * others never. Only the growth of the prompt tells which.
 */
export class UsageReader {
  /** Positive where thoughts are kept. */
  #votes = 0;
  #previous: Tokens | undefined;

  /** Call it with a new call's tokens, before its answer joins the thread. */
  learn({ anchors, entries, model }: Context, tokens: Tokens | undefined): void {
    const previous = this.#previous;
    const anchor = anchors.at(-1);
    if (!tokens || !previous || anchor?.promptTokens !== previous.input) return;
    const added = entries.slice(anchor.count).filter((entry) => !isFromModel(entry));
    const size = sumTokens(added, createSizer(model));
    if (added.some(({ kind }) => kind === 'user') || previous.thoughts <= size * SIZING_ERROR) return;
    const kept = tokens.input - previous.input - previous.output - size > previous.thoughts / 2;
    this.#votes = Math.max(-MOST_VOTES, Math.min(MOST_VOTES, this.#votes + (kept ? 1 : -1)));
  }

  usageOf({ entries, model, at }: Message, tokens: Tokens): Usage {
    // Older versions append the tool calls of answers without text to the answer before, and lose their usage.
    const written = sumTokens(entries.filter(isFromModel), createSizer(model));
    const hasLaterCalls =
      entries.filter(({ kind }) => kind === 'call').length > 1 && written * SIZING_ERROR > tokens.output;
    const output = hasLaterCalls || !tokens.output ? written : tokens.output;
    this.#previous = { ...tokens, output };
    const keeps = this.#votes === 0 ? !model?.startsWith('gemini-2') : this.#votes > 0;
    const reasoningTokens = keeps ? tokens.thoughts : 0;
    return { promptTokens: tokens.input, outputTokens: output + reasoningTokens, reasoningTokens, at };
  }
}
