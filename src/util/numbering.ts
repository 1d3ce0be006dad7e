function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash ^ (hash >>> 15);
}

/** Numbers distinct strings from 0 without storing them. `textOf` rebuilds a string when it must be compared. */
export class Numbering {
  size = 0;
  /** An open-addressing hash table. Each slot is a pair: the hash, and the string's number plus one. */
  #slots = new Int32Array(256);

  readonly #textOf: (number: number) => string;

  constructor(textOf: (number: number) => string) {
    this.#textOf = textOf;
  }

  /** Returns the number of a text. A new text gets the next number, and `textOf` must return it from then on. */
  add(text: string): number {
    const hash = hashOf(text);
    const slots = this.#slots;
    let at = (hash << 1) & (slots.length - 1);
    for (; slots[at + 1] !== 0; at = (at + 2) & (slots.length - 1)) {
      if (slots[at] === hash && this.#textOf(slots[at + 1] - 1) === text) return slots[at + 1] - 1;
    }
    slots[at] = hash;
    slots[at + 1] = ++this.size;
    if (this.size * 4 > slots.length) this.#grow();
    return this.size - 1;
  }

  #grow(): void {
    const old = this.#slots;
    const slots = new Int32Array(old.length * 2);
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let at = (old[from] << 1) & (slots.length - 1);
      while (slots[at + 1] !== 0) at = (at + 2) & (slots.length - 1);
      slots[at] = old[from];
      slots[at + 1] = old[from + 1];
    }
    this.#slots = slots;
  }
}
