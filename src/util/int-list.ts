const PAGE_BITS = 12;
const PAGE_SIZE = 1 << PAGE_BITS;
const MAX_NARROW = 0xff;
const MAX_OFFSET = 0xffff;

type Page = Uint8Array | Uint16Array | Int32Array;

/**
 * A growable array of 32-bit integers, outside the JavaScript heap. An index that was never set reads as 0.
 *
 * It grows a page at a time, so it is never copied. A page takes one byte for each value while they are all small, two
 * while they are close to each other, and otherwise four. Most lists of a crawl are of the first two kinds.
 */
export class IntList {
  length = 0;
  readonly #pages: Page[] = [];
  /** Each value other than 0 is stored as its offset from the base of its page. */
  readonly #bases: number[] = [];

  get(index: number): number {
    if (index >= this.length) return 0;
    const stored = this.#pages[index >> PAGE_BITS][index & (PAGE_SIZE - 1)];
    return stored === 0 ? 0 : stored + this.#bases[index >> PAGE_BITS];
  }

  set(index: number, value: number): void {
    if (index >= this.length) this.#extend(index);
    const page = this.#pages[index >> PAGE_BITS];
    const stored = value === 0 ? 0 : value - this.#bases[index >> PAGE_BITS];
    const at = index & (PAGE_SIZE - 1);
    const before = page[at];
    page[at] = stored;
    if (page[at] === stored && (stored !== 0 || value === 0)) return;
    page[at] = before;
    this.#widen(index, value);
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
    this.#pages[0]?.fill(0, 0, this.length);
    if (this.#pages.length > 1) this.#pages.length = this.#bases.length = 1;
    this.length = 0;
  }

  #extend(index: number): void {
    this.length = index + 1;
    while (this.#pages.length <= index >> PAGE_BITS) {
      this.#pages.push(new Uint8Array(PAGE_SIZE));
      this.#bases.push(0);
    }
  }

  /** Replaces a page with a wider one, in which `value` fits too. */
  #widen(index: number, value: number): void {
    const number = index >> PAGE_BITS;
    const old = this.#pages[number];
    const isEmpty = !old.some(Boolean);
    const isNear = old instanceof Uint8Array && value > MAX_NARROW && (isEmpty || value <= MAX_OFFSET);
    const page = isNear ? new Uint16Array(old) : new Int32Array(old);
    const oldBase = this.#bases[number];
    if (oldBase !== 0) for (let at = 0; at < PAGE_SIZE; at++) if (page[at] !== 0) page[at] += oldBase;
    const base = isNear && isEmpty ? Math.max(0, value - (MAX_OFFSET >> 1)) : 0;
    page[index & (PAGE_SIZE - 1)] = value - base;
    this.#pages[number] = page;
    this.#bases[number] = base;
  }
}
