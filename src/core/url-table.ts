import { IntList } from "../util/int-list.js";
import { bytesOf, HINT, kindOf, type LinkList, packLinks, wordsOf } from "./links.js";
import { type UrlBacking, UrlTexts } from "./url-texts.js";

/** A table with more URLs no longer fits in the CPU cache. */
const MAX_URLS_IN_CACHE = 20_000;
const MAX_PREFETCHED = 512;
const MAX_LOAD = 0.75;

/**
 * Gives each distinct URL an id, starting at 1. URLs are hashed and compared in the form that the scanner produces. So
 * a link to a known URL allocates no string, and a million URLs are no work for the garbage collector.
 */
export class UrlTable {
  readonly #texts: UrlTexts;
  /**
   * The table uses open addressing. The low bits of a hash select the slot. A slot holds an id in those bits, and the
   * rest of the hash above them, so a miss rarely touches more than one cache line.
   */
  #slots = new Int32Array(2048);
  /** The table grows from these, because the text may no longer be in memory. */
  #hashes = new IntList();
  /** The seed is random, so that no site can prepare URLs that collide. No result depends on it. */
  readonly #seed = (Math.random() * 2 ** 32) | 0;
  #found = new Int32Array(1024);
  readonly #candidates = new Int32Array(MAX_PREFETCHED + 1);
  #lastId = 0;
  #lastText = "";
  #findElsewhere: ((url: string) => number) | undefined;

  /** Without a `backing`, all text stays in memory. */
  constructor(backing?: UrlBacking) {
    this.#texts = new UrlTexts(backing);
  }

  get size(): number {
    return this.#texts.size;
  }

  /** The last result is cached, because a new URL is decoded once for its scope and then again for its host. */
  text(id: number): string {
    if (id !== this.#lastId) this.#lastText = this.#texts.text(id);
    this.#lastId = id;
    return this.#lastText;
  }

  /** Declares that every URL so far can be read from the backing. */
  markSaved(): void {
    this.#texts.markSaved();
  }

  /** Frees the hash table, and leaves `find` to this function. No URL may be added afterwards. */
  freeze(find: (url: string) => number): void {
    this.#findElsewhere = find;
    this.#slots = new Int32Array(0);
    this.#hashes = new IntList();
  }

  add(url: string): number {
    const list = packBriefly(url);
    return this.#lookUp(list, 0, this.#hash(list, 0), true);
  }

  /** Returns the id of a URL, or 0. */
  find(url: string): number {
    if (this.#findElsewhere) return this.#findElsewhere(url);
    const list = packBriefly(url);
    return this.#lookUp(list, 0, this.#hash(list, 0), false);
  }

  /** Returns the ids of a page's links, negative for a connection hint. The array is reused by the next call. */
  addLinks(list: LinkList): Int32Array {
    if (list.length > this.#found.length) this.#found = new Int32Array(list.length);
    const found = this.#found;
    let count = 0;
    for (let at = 0; at < list.length; at += 1 + wordsOf(list[at])) found[count++] = this.#hash(list, at);
    if (this.size > MAX_URLS_IN_CACHE) this.#prefetch(Math.min(count, MAX_PREFETCHED));
    for (let at = 0, i = 0; i < count; at += 1 + wordsOf(list[at])) {
      const id = this.#lookUp(list, at, found[i], true);
      found[i++] = kindOf(list[at]) === HINT ? -id : id;
    }
    return found.subarray(0, count);
  }

  /**
   * Loads into the CPU cache the memory that the lookups of these hashes will read. In loops this short, the CPU
   * overlaps the cache misses.
   */
  #prefetch(count: number): void {
    const slots = this.#slots;
    const found = this.#found;
    const candidates = this.#candidates;
    const mask = slots.length - 1;
    let sum = 0;
    for (let i = 0; i < count; i++) sum ^= slots[found[i] & mask];
    for (let i = 0; i < count; i++) {
      let slot = found[i] & mask;
      while (slots[slot] !== 0 && ((slots[slot] ^ found[i]) & ~mask) !== 0) slot = (slot + 1) & mask;
      candidates[i] = slots[slot] & mask;
    }
    // The sum is stored so that the compiler cannot remove the reads.
    candidates[count] = sum ^ this.#texts.touch(candidates, count);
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
    const slots = this.#slots;
    const mask = slots.length - 1;
    let slot = hash & mask;
    for (; slots[slot] !== 0; slot = (slot + 1) & mask) {
      const id = slots[slot] & mask;
      if (((slots[slot] ^ hash) & ~mask) === 0 && this.#texts.equals(id, list, at)) return id;
    }
    if (!insert) return 0;
    const id = this.#texts.append(list, at);
    this.#hashes.set(id, hash);
    slots[slot] = (hash & ~mask) | id;
    if (id > MAX_LOAD * slots.length) this.#grow();
    return id;
  }

  #grow(): void {
    const slots = new Int32Array(2 * this.#slots.length);
    const mask = slots.length - 1;
    for (let id = 1; id <= this.size; id++) {
      const hash = this.#hashes.get(id);
      let slot = hash & mask;
      while (slots[slot] !== 0) slot = (slot + 1) & mask;
      slots[slot] = (hash & ~mask) | id;
    }
    this.#slots = slots;
  }
}

const scratch = Buffer.allocUnsafeSlow(4096);
const scratchList = new Uint32Array(scratch.buffer);

/** Packs one URL into a list that the next call reuses, because allocating one takes longer than a lookup. */
function packBriefly(url: string): LinkList {
  if (3 * url.length + 8 > scratch.length) return packLinks([url]);
  const bytes = scratch.write(url, 4);
  scratchList[0] = bytes << 2;
  for (let at = 4 + bytes; at % 4 !== 0; at++) scratch[at] = 0;
  return scratchList;
}
