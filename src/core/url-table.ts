import { bytesOf, FOLLOW, HINT, kindOf, type LinkList, packLinks, wordsOf } from "./links.js";
import { Arena, Ints, offsetOf, pageOf } from "./packed.js";

/**
 * Gives each distinct URL a number, from 1 up. The text lies in packed words, which are hashed and compared as they
 * come from the scanner: a link to a known URL makes no string, and a million URLs are no work for the collector.
 */
export class UrlTable {
  size = 0;
  private readonly arena = new Arena();
  private readonly texts: Buffer[] = [];
  /** Open addressing. A slot is two words, hash and address + 1, so that a miss touches one cache line. */
  private slots = new Int32Array(2048);
  private readonly addresses = new Ints();
  /** Differs from run to run, so that no site can prepare URLs that collide. No result depends on it. */
  private readonly seed = (Math.random() * 2 ** 32) | 0;
  private found = new Int32Array(1024);
  private lastId = 0;
  private lastText = "";

  /** The last is kept, as a new URL is asked for its scope and then for its host. */
  text(id: number): string {
    if (id !== this.lastId) this.lastText = this.decode(id);
    this.lastId = id;
    return this.lastText;
  }

  private decode(id: number): string {
    const address = this.addresses.get(id);
    const at = offsetOf(address);
    const start = 4 * (at + 2);
    return this.texts[pageOf(address)].toString("utf8", start, start + this.arena.pages[pageOf(address)][at + 1]);
  }

  add(url: string): number {
    return this.look(packLinks([url]), 0, true);
  }

  /** The number of a URL, or 0. */
  find(url: string): number {
    return this.look(packLinks([url]), 0, false);
  }

  /** The numbers of a page's links, negative for a hint. The result holds until the next call. */
  addLinks(list: LinkList): Int32Array {
    if (list.length > this.found.length) this.found = new Int32Array(list.length);
    let count = 0;
    for (let at = 0; at < list.length; at += 1 + wordsOf(list[at])) {
      const id = this.look(list, at, true);
      this.found[count++] = kindOf(list[at]) === HINT ? -id : id;
    }
    return this.found.subarray(0, count);
  }

  /** The reverse of `addLinks`. */
  packIds(ids: Int32Array): LinkList {
    let words = 0;
    for (const id of ids) {
      const address = this.addresses.get(Math.abs(id));
      words += 1 + wordsOf(this.arena.pages[pageOf(address)][offsetOf(address) + 1] << 2);
    }
    const list = new Uint32Array(words);
    let at = 0;
    for (const id of ids) {
      const address = this.addresses.get(Math.abs(id));
      const page = this.arena.pages[pageOf(address)];
      const entry = offsetOf(address);
      const header = (page[entry + 1] << 2) | (id < 0 ? HINT : FOLLOW);
      list[at++] = header;
      for (let i = 0; i < wordsOf(header); i++) list[at++] = page[entry + 2 + i];
    }
    return list;
  }

  private look(list: LinkList, at: number, insert: boolean): number {
    const bytes = bytesOf(list[at]);
    const words = wordsOf(list[at]);
    let hash = this.seed ^ bytes;
    for (let i = 1; i <= words; i++) {
      hash = Math.imul(hash ^ list[at + i], 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    const { slots } = this;
    const mask = slots.length - 2;
    let slot = (hash << 1) & mask;
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & mask) {
      if (slots[slot] !== hash) continue;
      const address = slots[slot + 1] - 1;
      const page = this.arena.pages[pageOf(address)];
      const entry = offsetOf(address);
      if (page[entry + 1] !== bytes) continue;
      let same = 1;
      while (same <= words && page[entry + 1 + same] === (list[at + same] | 0)) same++;
      if (same > words) return page[entry];
    }
    return insert ? this.insert(list, at, hash, slot) : 0;
  }

  /** An entry is the URL's number, its length in bytes, and its text. */
  private insert(list: LinkList, at: number, hash: number, slot: number): number {
    const id = ++this.size;
    const words = wordsOf(list[at]);
    const address = this.arena.allocate(2 + words);
    const page = this.arena.pages[pageOf(address)];
    const entry = offsetOf(address);
    this.texts[pageOf(address)] ??= Buffer.from(page.buffer);
    page[entry] = id;
    page[entry + 1] = bytesOf(list[at]);
    for (let i = 1; i <= words; i++) page[entry + 1 + i] = list[at + i];
    this.addresses.set(id, address);
    this.slots[slot] = hash;
    this.slots[slot + 1] = address + 1;
    if (3 * this.size > this.slots.length) this.rehash();
    return id;
  }

  private rehash(): void {
    const old = this.slots;
    const slots = new Int32Array(2 * old.length);
    const mask = slots.length - 2;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = (old[from] << 1) & mask;
      while (slots[slot + 1] !== 0) slot = (slot + 2) & mask;
      slots[slot] = old[from];
      slots[slot + 1] = old[from + 1];
    }
    this.slots = slots;
  }
}
