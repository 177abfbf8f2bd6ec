const SLOTS = 2 ** 19;
const SPACE = 0x20;
const COMMA = 0x2c;
const ZERO = 0x30;

/**
 * A hash table over js-tiktoken's list of ranks: two words of heading, then each token in base64, with spaces between.
 * The list is never decoded. A token's offset in it serves as its rank, because counting needs only their order.
 */
export class RankTable {
  readonly #list: string;
  /** The offset of a token, or zero where the slot is free. */
  readonly #slots = new Int32Array(SLOTS);
  /** Longer than any token. */
  readonly #wanted = Buffer.alloc(192);

  constructor(list: string) {
    this.#list = list;
    for (let start = list.indexOf(' ', 2) + 1; start < list.length; ) start = this.#insert(start);
  }

  has(text: string): boolean {
    return this.#find(this.#wanted.write(text)) !== undefined;
  }

  /** As the encoder asks: by the bytes in decimal, with commas between. */
  get(key: string): number | undefined {
    let length = 0;
    let byte = 0;
    for (let i = 0; i <= key.length; i++) {
      const code = i < key.length ? key.charCodeAt(i) : COMMA;
      if (code === COMMA) this.#wanted[length++] = byte;
      byte = code === COMMA ? 0 : 10 * byte + code - ZERO;
    }
    return this.#find(length);
  }

  #find(length: number): number | undefined {
    const token = this.#wanted.toString('base64', 0, length);
    let hash = 0;
    for (let i = 0; i < token.length; i += 4) hash = mix(hash, token, i);
    for (let slot = slotOf(hash); ; slot = (slot + 1) % SLOTS) {
      const start = this.#slots[slot];
      if (!start) return undefined;
      if (this.#list.startsWith(token, start) && this.#endsAt(start + token.length)) return start;
    }
  }

  /** Returns where the next token starts. */
  #insert(start: number): number {
    let hash = 0;
    let end = start;
    for (; !this.#endsAt(end); end += 4) hash = mix(hash, this.#list, end);
    let slot = slotOf(hash);
    while (this.#slots[slot]) slot = (slot + 1) % SLOTS;
    this.#slots[slot] = start;
    return end + 1;
  }

  #endsAt(offset: number): boolean {
    return offset >= this.#list.length || this.#list.charCodeAt(offset) === SPACE;
  }
}

/** Takes in one group of four base64 characters. */
function mix(hash: number, text: string, at: number): number {
  const first = text.charCodeAt(at) | (text.charCodeAt(at + 1) << 7);
  return Math.imul(hash ^ first ^ (text.charCodeAt(at + 2) << 14) ^ (text.charCodeAt(at + 3) << 21), 0x9e3779b1);
}

function slotOf(hash: number): number {
  return (hash >>> 13) % SLOTS;
}
