import type { Usage } from '../../engine/recorder';
import { createSizer, sumTokens } from '../../engine/sizing';
import { type Context, isFromModel } from '../../engine/thread';
import type { Tokens } from './message';

/** Sizing by characters can be this far off, so fewer thoughts than this share of the new text prove nothing. */
const SIZING_ERROR = 0.4;

/**
 * In some sessions a call's thoughts count in the prompts of the rest of its turn, and in others never. Only the
 * growth of the prompt tells which.
 */
export class ThoughtKeeping {
  #kept: boolean | undefined;
  #previous: Tokens | undefined;

  /** Call it with a new call's tokens, before its answer joins the thread. */
  learn({ anchors, entries, model }: Context, tokens: Tokens | undefined): void {
    const previous = this.#previous;
    const anchor = anchors.at(-1);
    if (!tokens || !previous || anchor?.promptTokens !== previous.input) return;
    const added = entries.slice(anchor.count).filter((entry) => !isFromModel(entry));
    const size = sumTokens(added, createSizer(model));
    if (added.some(({ kind }) => kind === 'user') || previous.thoughts <= size * SIZING_ERROR) return;
    this.#kept = tokens.input - previous.input - (previous.output ?? 0) - size > previous.thoughts / 2;
  }

  usage(tokens: Tokens, model: string | undefined): Usage {
    this.#previous = tokens;
    const { input, output, thoughts } = tokens;
    const reasoningTokens = (this.#kept ?? !model?.startsWith('gemini-2')) ? thoughts : 0;
    return { promptTokens: input, outputTokens: output && output + reasoningTokens, reasoningTokens };
  }
}
