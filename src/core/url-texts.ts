import { bytesOf, type LinkList, wordsOf } from "./links.js";

const CHUNK_BITS = 10;
const CHUNK_SIZE = 1 << CHUNK_BITS;
/** The low bits of an entry's header count the words that it shares with the first URL of its chunk. */
const SHARED_BITS = 5;
const MAX_SHARED = (1 << SHARED_BITS) - 1;
/** The text of the first URL of a chunk starts here. */
const PREFIX_AT = CHUNK_SIZE + 1;

/** Where the text of the URLs is saved, and how much of it stays in memory nevertheless. */
export interface UrlBacking {
  read(id: number): string;
  allowedBytes(urls: number): number;
}

/**
 * The text of URLs by id, starting at 1, in the words of a `LinkList`. A chunk starts with the offset of each entry,
 * and an entry leaves out the prefix that it shares with the chunk's first URL. A chunk that is saved and exceeds the
 * allowance is dropped, and its URLs are then read back one by one.
 */
export class UrlTexts {
  size = 0;
  readonly #backing: UrlBacking | undefined;
  readonly #chunks: (Uint32Array | undefined)[] = [];
  /** The last chunk while it is being filled. Its buffer is reused for the next. */
  #open = new Uint32Array(4 * CHUNK_SIZE);
  #used = 0;
  #savedChunks = 0;
  #heldBytes = 0;
  #scratch = Buffer.allocUnsafeSlow(1024);
  #scratchWords = new Uint32Array(this.#scratch.buffer);

  constructor(backing?: UrlBacking) {
    this.#backing = backing;
  }

  /** Adds the link at `at`, and returns its id. */
  append(list: LinkList, at: number): number {
    const words = wordsOf(list[at]);
    const slot = this.size & (CHUNK_SIZE - 1);
    if (slot === 0) this.#used = CHUNK_SIZE;
    if (this.#used + 1 + words > this.#open.length) {
      const larger = new Uint32Array(2 * (this.#used + 1 + words));
      larger.set(this.#open);
      this.#open = larger;
    }
    const chunk = this.#open;
    const limit = slot === 0 ? 0 : Math.min(words, MAX_SHARED, ((chunk[CHUNK_SIZE] >>> SHARED_BITS) + 3) >>> 2);
    let shared = 0;
    while (shared < limit && chunk[PREFIX_AT + shared] === list[at + 1 + shared]) shared++;
    let to = this.#used;
    chunk[slot] = to;
    chunk[to++] = (bytesOf(list[at]) << SHARED_BITS) | shared;
    for (let i = shared; i < words; i++) chunk[to++] = list[at + 1 + i];
    this.#used = to;
    this.#chunks[this.size >> CHUNK_BITS] = slot === CHUNK_SIZE - 1 ? chunk.slice(0, to) : chunk;
    return ++this.size;
  }

  /** Whether URL `id` is the link at `at`. */
  equals(id: number, list: LinkList, at: number): boolean {
    const chunk = this.#chunks[(id - 1) >> CHUNK_BITS];
    if (chunk === undefined) return this.text(id) === textAt(list, at);
    const entry = chunk[(id - 1) & (CHUNK_SIZE - 1)];
    if (chunk[entry] >>> SHARED_BITS !== bytesOf(list[at])) return false;
    const shared = chunk[entry] & MAX_SHARED;
    const words = wordsOf(list[at]);
    let differs = 0;
    for (let i = 0; i < shared; i++) differs |= list[at + 1 + i] ^ chunk[PREFIX_AT + i];
    for (let i = shared; i < words; i++) differs |= list[at + 1 + i] ^ chunk[entry + 1 + i - shared];
    return differs === 0;
  }

  text(id: number): string {
    const chunk = this.#chunks[(id - 1) >> CHUNK_BITS];
    if (chunk === undefined) return (this.#backing as UrlBacking).read(id);
    const entry = chunk[(id - 1) & (CHUNK_SIZE - 1)];
    const bytes = chunk[entry] >>> SHARED_BITS;
    const shared = chunk[entry] & MAX_SHARED;
    if (bytes > this.#scratch.length) {
      this.#scratch = Buffer.allocUnsafeSlow(4 * bytes);
      this.#scratchWords = new Uint32Array(this.#scratch.buffer);
    }
    const words = this.#scratchWords;
    for (let i = 0; 4 * i < bytes; i++) words[i] = chunk[i < shared ? PREFIX_AT + i : entry + 1 + i - shared];
    return this.#scratch.toString("utf8", 0, bytes);
  }

  /** Loads entries into the CPU cache, and returns the sum of what it read. An id of 0 is passed over. */
  touch(ids: Int32Array, count: number): number {
    let sum = 0;
    for (let pass = 0; pass < 2; pass++) {
      for (let i = 0; i < count; i++) {
        const chunk = ids[i] === 0 ? undefined : this.#chunks[(ids[i] - 1) >> CHUNK_BITS];
        if (chunk === undefined) continue;
        const entry = chunk[(ids[i] - 1) & (CHUNK_SIZE - 1)];
        sum ^= pass === 0 ? entry : chunk[entry];
      }
    }
    return sum;
  }

  /** Declares that every URL so far can be read from the backing. */
  markSaved(): void {
    for (; this.#backing && this.#savedChunks < this.size >> CHUNK_BITS; this.#savedChunks++) {
      const { byteLength } = this.#chunks[this.#savedChunks] as Uint32Array;
      const allowed = this.#backing.allowedBytes((this.#savedChunks + 1) * CHUNK_SIZE);
      if (this.#heldBytes + byteLength <= allowed) this.#heldBytes += byteLength;
      else this.#chunks[this.#savedChunks] = undefined;
    }
  }
}

function textAt(list: LinkList, at: number): string {
  return Buffer.from(list.buffer, list.byteOffset + 4 * (at + 1), bytesOf(list[at])).toString();
}
