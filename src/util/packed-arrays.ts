/** A growable array of 32-bit integers, outside the JavaScript heap. An index that was never set reads as 0. */
export class IntList {
  length = 0;
  #items = new Int32Array(256);

  get(index: number): number {
    return index < this.length ? this.#items[index] : 0;
  }

  set(index: number, value: number): void {
    if (index >= this.length) {
      if (index >= this.#items.length) this.#grow(index);
      this.length = index + 1;
    }
    this.#items[index] = value;
  }

  push(value: number): void {
    this.set(this.length, value);
  }

  pop(): number {
    const value = this.#items[--this.length];
    this.#items[this.length] = 0;
    return value;
  }

  clear(): void {
    this.#items.fill(0, 0, this.length);
    this.length = 0;
  }

  #grow(index: number): void {
    const larger = new Int32Array(Math.max(2 * this.#items.length, index + 1));
    larger.set(this.#items.subarray(0, this.length));
    this.#items = larger;
  }
}

const PAGE_BITS = 20;
const PAGE_WORDS = 1 << PAGE_BITS;

/**
 * Allocates blocks of 32-bit words that are never freed. It grows a page at a time, because doubling a single array
 * would briefly need memory for both copies.
 */
export class Arena {
  readonly pages: Int32Array[] = [];
  words = 0;
  #used = PAGE_WORDS;

  /** Returns the address of the block, for `pageOf` and `offsetOf`. */
  allocate(words: number): number {
    if (this.#used + words >= PAGE_WORDS) {
      this.pages.push(new Int32Array(Math.max(words, PAGE_WORDS)));
      this.#used = 0;
    }
    const address = ((this.pages.length - 1) << PAGE_BITS) | this.#used;
    this.#used += words;
    this.words += words;
    return address;
  }
}

export const pageOf = (address: number): number => address >>> PAGE_BITS;
export const offsetOf = (address: number): number => address & (PAGE_WORDS - 1);
