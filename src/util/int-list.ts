const PAGE_BITS = 12;
const PAGE_SIZE = 1 << PAGE_BITS;
// A page starts with these three words. Its values follow, each in `1 << page[SHIFT]` bits.
const BASE = 0;
const SHIFT = 1;
const MASK = 2;
const HEADER_WORDS = 3;

/**
 * A growable array of 32-bit integers, outside the JavaScript heap. An index that was never set reads as 0.
 *
 * It grows a page at a time, so it is never copied. A page takes one byte for each value while they are all small, two
 * while they are close to each other, and otherwise four. Each value other than 0 is stored as its offset from the
 * page's base. All pages are of one array type, because V8 compiles every caller again when it meets another.
 */
export class IntList {
  length = 0;
  readonly #pages = [newPage(8, 0)];

  get(index: number): number {
    return index < this.length ? read(this.#pages[index >> PAGE_BITS], index) : 0;
  }

  set(index: number, value: number): void {
    if (index >= this.length) this.#extend(index);
    if (!write(this.#pages[index >> PAGE_BITS], index, value)) this.#widen(index, value);
  }

  push(value: number): void {
    this.set(this.length, value);
  }

  pop(): number {
    const value = this.get(this.length - 1);
    this.set(this.length - 1, 0);
    this.length--;
    return value;
  }

  clear(): void {
    this.#pages[0].fill(0, HEADER_WORDS, HEADER_WORDS + this.length);
    if (this.#pages.length > 1) this.#pages.length = 1;
    this.length = 0;
  }

  #extend(index: number): void {
    this.length = index + 1;
    while (this.#pages.length <= index >> PAGE_BITS) this.#pages.push(newPage(8, 0));
  }

  /** Replaces a page with the narrowest one in which `value` fits too. */
  #widen(index: number, value: number): void {
    const old = this.#pages[index >> PAGE_BITS];
    const used = Math.min(PAGE_SIZE, this.length - (index & -PAGE_SIZE));
    let page = old[MASK] === 0xff ? newPage(16, Math.max(0, value - 0x8000)) : undefined;
    if (!page || !write(page, index, value) || !copy(old, page, index, used)) {
      page = newPage(32, 0);
      write(page, index, value);
      copy(old, page, index, used);
    }
    this.#pages[index >> PAGE_BITS] = page;
  }
}

function newPage(bits: 8 | 16 | 32, base: number): Int32Array {
  const page = new Int32Array(HEADER_WORDS + (PAGE_SIZE * bits) / 32);
  page[BASE] = base;
  page[SHIFT] = Math.log2(bits);
  page[MASK] = -1 >>> (32 - bits);
  return page;
}

function read(page: Int32Array, index: number): number {
  const bit = (index & (PAGE_SIZE - 1)) << page[SHIFT];
  const stored = (page[HEADER_WORDS + (bit >> 5)] >> bit) & page[MASK];
  return stored === 0 ? 0 : (stored + page[BASE]) | 0;
}

/** Returns false, and changes nothing, if the value does not fit. */
function write(page: Int32Array, index: number, value: number): boolean {
  const mask = page[MASK];
  const stored = value === 0 ? 0 : (value - page[BASE]) | 0;
  if ((stored & mask) !== stored || (stored === 0 && value !== 0)) return false;
  const bit = (index & (PAGE_SIZE - 1)) << page[SHIFT];
  const at = HEADER_WORDS + (bit >> 5);
  page[at] = (page[at] & ~(mask << bit)) | (stored << bit);
  return true;
}

/** Copies the first `count` values, but not the one at `except`. Returns false if one does not fit. */
function copy(from: Int32Array, to: Int32Array, except: number, count: number): boolean {
  for (let at = 0; at < count; at++) {
    const value = read(from, at);
    if (value !== 0 && at !== (except & (PAGE_SIZE - 1)) && !write(to, at, value)) return false;
  }
  return true;
}
