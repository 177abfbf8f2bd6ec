import { type CountText, countByCharacters } from '../engine/sizing';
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
  #loading: NodeJS.Timeout | undefined;

  constructor(onLoad: () => void) {
    this.#onLoad = onLoad;
  }

  dispose(): void {
    clearTimeout(this.#loading);
  }

  #load(): void {
    countWithTokenizer(' ');
    this.countText = countWithTokenizer;
    this.#onLoad();
  }
}
