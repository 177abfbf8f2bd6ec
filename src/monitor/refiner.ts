import { type CountText, countByCharacters } from '../engine/sizing';
import { causeOf } from '../errors';
import { countWithTokenizer } from '../logs/count';

/** Lets the character-based figure reach the editor before the load blocks the worker. */
const LOAD_DELAY_MS = 50;

/** Counts by characters at first. The first text loads the tokenizer, which counts from then on. */
export class Refiner {
  countText: CountText = (text) => {
    if (text) this.#loading ??= setTimeout(() => this.#load(), LOAD_DELAY_MS);
    return countByCharacters(text);
  };

  readonly #onLoad: () => void;
  readonly #warn: (message: string) => void;
  #loading: NodeJS.Timeout | undefined;

  constructor(onLoad: () => void, warn: (message: string) => void) {
    this.#onLoad = onLoad;
    this.#warn = warn;
  }

  #load(): void {
    try {
      countWithTokenizer(' ');
    } catch (error) {
      this.#warn(`Cannot load the tokenizer, so tails are sized by their characters: ${causeOf(error)}`);
      return;
    }
    this.countText = countWithTokenizer;
    this.#onLoad();
  }
}
