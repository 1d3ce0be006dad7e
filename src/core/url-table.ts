import { Arena, IntList, offsetOf, pageOf } from "../util/packed-arrays.js";
import { bytesOf, FOLLOW, HINT, kindOf, type LinkList, packLinks, wordsOf } from "./links.js";

/** A table with more URLs no longer fits in the CPU cache. */
const MAX_URLS_IN_CACHE = 20_000;

/**
 * Gives each distinct URL an id, starting at 1. The text is stored as packed words, which are hashed and compared in
 * the form that the scanner produces. So a link to a known URL allocates no string, and a million URLs are no work for
 * the garbage collector.
 */
export class UrlTable {
  size = 0;
  readonly #arena = new Arena();
  readonly #texts: Buffer[] = [];
  /** The table uses open addressing. A slot holds the hash and the address + 1, so a miss touches one cache line. */
  #slots = new Int32Array(2048);
  readonly #addresses = new IntList();
  /** The seed is random, so that no site can prepare URLs that collide. No result depends on it. */
  readonly #seed = (Math.random() * 2 ** 32) | 0;
  #found = new Int32Array(1024);
  readonly #prefetched = new Int32Array(1);
  #lastId = 0;
  #lastText = "";

  /** The last result is cached, because a new URL is decoded once for its scope and then again for its host. */
  text(id: number): string {
    if (id !== this.#lastId) this.#lastText = this.#decode(id);
    this.#lastId = id;
    return this.#lastText;
  }

  #decode(id: number): string {
    const address = this.#addresses.get(id);
    const at = offsetOf(address);
    const start = 4 * (at + 2);
    return this.#texts[pageOf(address)].toString("utf8", start, start + this.#arena.pages[pageOf(address)][at + 1]);
  }

  add(url: string): number {
    const list = packLinks([url]);
    return this.#lookUp(list, 0, this.#hash(list, 0), true);
  }

  /** Returns the id of a URL, or 0. */
  find(url: string): number {
    const list = packLinks([url]);
    return this.#lookUp(list, 0, this.#hash(list, 0), false);
  }

  /** Returns the ids of a page's links, negative for a connection hint. The array is reused by the next call. */
  addLinks(list: LinkList): Int32Array {
    if (list.length > this.#found.length) this.#found = new Int32Array(list.length);
    const found = this.#found;
    let count = 0;
    for (let at = 0; at < list.length; at += 1 + wordsOf(list[at])) found[count++] = this.#hash(list, at);
    if (this.size > MAX_URLS_IN_CACHE) this.#prefetch(count);
    for (let at = 0, i = 0; i < count; at += 1 + wordsOf(list[at])) {
      const id = this.#lookUp(list, at, found[i], true);
      found[i++] = kindOf(list[at]) === HINT ? -id : id;
    }
    return found.subarray(0, count);
  }

  /** The reverse of `addLinks`. */
  packIds(ids: Int32Array): LinkList {
    let words = 0;
    for (const id of ids) {
      const address = this.#addresses.get(Math.abs(id));
      words += 1 + wordsOf(this.#arena.pages[pageOf(address)][offsetOf(address) + 1] << 2);
    }
    const list = new Uint32Array(words);
    let at = 0;
    for (const id of ids) {
      const address = this.#addresses.get(Math.abs(id));
      const page = this.#arena.pages[pageOf(address)];
      const entry = offsetOf(address);
      const header = (page[entry + 1] << 2) | (id < 0 ? HINT : FOLLOW);
      list[at++] = header;
      for (let i = 0; i < wordsOf(header); i++) list[at++] = page[entry + 2 + i];
    }
    return list;
  }

  /**
   * Loads into the CPU cache the memory that the lookups of these hashes will read. In loops this short, the CPU
   * overlaps the cache misses.
   */
  #prefetch(count: number): void {
    const slots = this.#slots;
    const found = this.#found;
    const { pages } = this.#arena;
    const mask = slots.length - 2;
    let sum = 0;
    for (let i = 0; i < count; i++) sum ^= slots[(found[i] << 1) & mask];
    for (let i = 0; i < count; i++) {
      let slot = (found[i] << 1) & mask;
      while (slots[slot] !== found[i] && slots[slot + 1] !== 0) slot = (slot + 2) & mask;
      const address = slots[slot + 1] - 1;
      if (address >= 0) sum ^= pages[pageOf(address)][offsetOf(address) + 2];
    }
    // The sum is stored so that the compiler cannot remove the reads.
    this.#prefetched[0] = sum;
  }

  /** Hashes two words at a time, in two independent chains that the CPU runs in parallel. */
  #hash(list: LinkList, at: number): number {
    const end = at + wordsOf(list[at]);
    // The last word is taken first, so that an odd number of them needs no branch.
    let even = this.#seed ^ (end > at ? list[end] : 0);
    let odd = this.#seed + bytesOf(list[at]);
    for (let i = at + 1; i < end; i += 2) {
      even = Math.imul(even ^ (even >>> 15), 0x9e3779b1) ^ list[i];
      odd = Math.imul(odd ^ (odd >>> 15), 0x85ebca6b) ^ list[i + 1];
    }
    const hash = Math.imul(even ^ (even >>> 15), 0x9e3779b1) + Math.imul(odd ^ (odd >>> 15), 0xc2b2ae35);
    return hash ^ (hash >>> 15);
  }

  #lookUp(list: LinkList, at: number, hash: number, insert: boolean): number {
    const bytes = bytesOf(list[at]);
    const words = wordsOf(list[at]);
    const slots = this.#slots;
    const mask = slots.length - 2;
    let slot = (hash << 1) & mask;
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & mask) {
      if (slots[slot] !== hash) continue;
      const address = slots[slot + 1] - 1;
      const page = this.#arena.pages[pageOf(address)];
      const entry = offsetOf(address);
      if (page[entry + 1] !== bytes) continue;
      let same = 1;
      while (same <= words && page[entry + 1 + same] === (list[at + same] | 0)) same++;
      if (same > words) return page[entry];
    }
    return insert ? this.#insert(list, at, hash, slot) : 0;
  }

  /** An entry consists of the URL's id, its length in bytes and its text. */
  #insert(list: LinkList, at: number, hash: number, slot: number): number {
    const id = ++this.size;
    const words = wordsOf(list[at]);
    const address = this.#arena.allocate(2 + words);
    const page = this.#arena.pages[pageOf(address)];
    const entry = offsetOf(address);
    this.#texts[pageOf(address)] ??= Buffer.from(page.buffer);
    page[entry] = id;
    page[entry + 1] = bytesOf(list[at]);
    for (let i = 1; i <= words; i++) page[entry + 1 + i] = list[at + i];
    this.#addresses.set(id, address);
    this.#slots[slot] = hash;
    this.#slots[slot + 1] = address + 1;
    if (3 * this.size > this.#slots.length) this.#rehash();
    return id;
  }

  #rehash(): void {
    const old = this.#slots;
    const slots = new Int32Array(2 * old.length);
    const mask = slots.length - 2;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = (old[from] << 1) & mask;
      while (slots[slot + 1] !== 0) slot = (slot + 2) & mask;
      slots[slot] = old[from];
      slots[slot + 1] = old[from + 1];
    }
    this.#slots = slots;
  }
}
