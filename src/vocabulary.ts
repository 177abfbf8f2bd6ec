/** Above every rank. */
export const NO_RANK = 2 ** 29;

const SLOTS = 2 ** 19;
const BASE64 = new TextEncoder().encode('ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/');
const PADDING = 0x3d;
const SPACE = 0x20;

/**
 * A hash table over js-tiktoken's list of ranks: two words of heading, then each token in base64, with spaces between.
 * The list is never decoded. A token's offset in it serves as its rank, because merging needs only their order.
 */
export class Vocabulary {
  readonly #list: Buffer;
  /** The offset of a token, or zero where the slot is free. */
  readonly #slots = new Int32Array(SLOTS);
  readonly #wanted = Buffer.alloc(256);

  constructor(ranks: string) {
    const list = Buffer.allocUnsafe(ranks.length + 1);
    list[list.write(ranks, 'latin1')] = SPACE;
    this.#list = list;
    for (let start = ranks.indexOf(' ', 2) + 1; start < list.length; ) start = this.#insert(start);
  }

  /** Takes up to 189 bytes. */
  rankOf(bytes: Uint8Array, from: number, to: number): number {
    const wanted = this.#wanted;
    let length = 0;
    for (let i = from; i < to; i += 3) {
      const left = to - i;
      const second = left > 1 ? (bytes[i + 1] ?? 0) : 0;
      const bits = ((bytes[i] ?? 0) << 16) | (second << 8) | (left > 2 ? (bytes[i + 2] ?? 0) : 0);
      wanted[length++] = BASE64[bits >> 18] ?? 0;
      wanted[length++] = BASE64[(bits >> 12) & 63] ?? 0;
      wanted[length++] = left > 1 ? (BASE64[(bits >> 6) & 63] ?? 0) : PADDING;
      wanted[length++] = left > 2 ? (BASE64[bits & 63] ?? 0) : PADDING;
    }
    wanted[length] = SPACE;
    let hash = 0;
    for (let i = 0; i < length; i += 4) hash = mix(hash, wanted, i);
    for (let slot = slotOf(hash); ; slot = (slot + 1) % SLOTS) {
      const start = this.#slots[slot];
      if (!start) return NO_RANK;
      let same = 0;
      while (same <= length && this.#list[start + same] === wanted[same]) same++;
      if (same > length) return start;
    }
  }

  /** Returns where the next token starts. */
  #insert(start: number): number {
    let hash = 0;
    let end = start;
    for (; this.#list[end] !== SPACE; end += 4) hash = mix(hash, this.#list, end);
    let slot = slotOf(hash);
    while (this.#slots[slot]) slot = (slot + 1) % SLOTS;
    this.#slots[slot] = start;
    return end + 1;
  }
}

function mix(hash: number, letters: Uint8Array, at: number): number {
  const four =
    (letters[at] ?? 0) |
    ((letters[at + 1] ?? 0) << 7) |
    ((letters[at + 2] ?? 0) << 14) |
    ((letters[at + 3] ?? 0) << 21);
  return Math.imul(hash ^ four, 0x9e3779b1);
}

function slotOf(hash: number): number {
  return (hash >>> 13) % SLOTS;
}
