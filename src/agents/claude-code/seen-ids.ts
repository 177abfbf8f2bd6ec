const GENERATION_IDS = 60_000;

/** Remembers the most recent ids, in bounded memory. */
export class SeenIds {
  #newer = new Set<number>();
  #older = new Set<number>();

  /** Takes note of an id, and tells whether it came before. */
  repeats(id: string): boolean {
    const key = fingerprint(id);
    if (this.#newer.has(key) || this.#older.has(key)) return true;
    if (this.#newer.size >= GENERATION_IDS) [this.#older, this.#newer] = [this.#newer, new Set()];
    this.#newer.add(key);
    return false;
  }
}

/** 53 bits. The id itself may be a slice of its line, and would keep all of that alive. */
function fingerprint(id: string): number {
  let low = 0;
  let high = 0;
  for (let i = 0; i < id.length; i++) {
    const code = id.charCodeAt(i);
    low = Math.imul(low ^ code, 0x01000193);
    high = Math.imul(high + code, 0x5bd1e995) ^ (high >>> 15);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
