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
  readonly #slots: Int32Array;
  /** Longer than any token. */
  readonly #wanted = Buffer.alloc(192);

  constructor(list: string) {
    this.#list = list;
    this.#slots = slotsOf(Buffer.from(list, 'latin1'), list.indexOf(' ', 2) + 1);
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
    for (let i = 0, group = 0; i < token.length; i++) {
      group = (group << 8) | token.charCodeAt(i);
      if (i % 4 === 3) hash = mix(hash, group);
    }
    for (let slot = hash >>> 13; ; slot = (slot + 1) % SLOTS) {
      const start = this.#slots[slot];
      if (!start) return undefined;
      if (this.#list.startsWith(token, start) && (this.#list[start + token.length] ?? ' ') === ' ') return start;
    }
  }
}

/** One loop over plain numbers, because every `status` with a tail waits for it. */
function slotsOf(list: Buffer, first: number): Int32Array {
  const slots = new Int32Array(SLOTS);
  const groups = new DataView(list.buffer, list.byteOffset, list.length);
  const { length } = list;
  for (let start = first, end = first, hash = 0; end < length; ) {
    hash = mix(hash, groups.getInt32(end));
    end += 4;
    if (end < length && list[end] !== SPACE) continue;
    let slot = hash >>> 13;
    while (slots[slot]) slot = (slot + 1) % SLOTS;
    slots[slot] = start;
    start = ++end;
    hash = 0;
  }
  return slots;
}

/** Takes in four characters of base64. The upper 19 bits of the result are a slot. */
function mix(hash: number, group: number): number {
  return Math.imul(hash ^ group, 0x9e3779b1);
}
