const FIRST_SLOTS = 2 ** 12;
const MOST_SLOTS = 2 ** 18;

/** Remembers at least the newest 130,000 ids, as 64-bit hashes in open-addressed tables. */
export class SeenIds {
  /** Two numbers to a slot. The second is odd in a slot that is taken. */
  #newer = new Int32Array(2 * FIRST_SLOTS);
  #older: Int32Array | undefined;
  #count = 0;

  /** Takes note of an id, and tells whether it came before. */
  repeats(id: string): boolean {
    let low = 0;
    let high = 0;
    for (let i = 0; i < id.length; i++) {
      const code = id.charCodeAt(i);
      low = Math.imul(low ^ code, 0x9e3779b1);
      high = Math.imul(high + code, 0x5bd1e995) ^ (high >>> 15);
    }
    low ^= low >>> 16;
    high |= 1;
    if (this.#older?.[indexIn(this.#older, low, high) + 1]) return true;
    if (!insert(this.#newer, low, high)) return true;
    if (++this.#count > this.#newer.length / 4) this.#makeRoom();
    return false;
  }

  #makeRoom(): void {
    const full = this.#newer;
    this.#newer = new Int32Array(Math.min(2 * full.length, 2 * MOST_SLOTS));
    if (full.length === this.#newer.length) {
      this.#older = full;
      this.#count = 0;
    } else {
      for (let i = 0; i < full.length; i += 2) if (full[i + 1]) insert(this.#newer, full[i] ?? 0, full[i + 1] ?? 0);
    }
  }
}

/** Where a hash is, or else where it would go. */
function indexIn(table: Int32Array, low: number, high: number): number {
  const mask = table.length - 2;
  let index = low & mask;
  while (table[index + 1] && !(table[index] === low && table[index + 1] === high)) index = (index + 2) & mask;
  return index;
}

function insert(table: Int32Array, low: number, high: number): boolean {
  const index = indexIn(table, low, high);
  const isNew = !table[index + 1];
  table[index] = low;
  table[index + 1] = high;
  return isNew;
}
