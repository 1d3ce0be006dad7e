import { crc32 } from "node:zlib";
import type { Database, Statement } from "../store/sqlite.js";
import { BUCKETS, bucketOf, HashTable, keyOf } from "./hashes.js";
import { FIELD_BITS } from "./reader.js";
import { type CountedTerms, MAX_PASSAGE_TERMS } from "./term-counter.js";

/** These bound the memory of a build, and keep the passages of a segment within the bits of a posting. */
const SEGMENT = { postings: 1_500_000, terms: 150_000, passages: 2 ** (32 - FIELD_BITS) };

/**
 * Each segment of passages gives each bucket of terms one more row in the table of postings. A row has 32-bit numbers:
 * for each term its key, the number of its postings, and those.
 */
export class PostingsWriter {
  /** The numbers of the next passage, and of the first of the segment. */
  #passage: number;
  #first: number;
  readonly #insert: Statement;
  /** The number of postings of each term. */
  readonly #counts = new HashTable(2 ** 18);
  /** For each posting of the segment, the place of its term in `#counts`, and its value. */
  readonly #places = new Int32Array(SEGMENT.postings + MAX_PASSAGE_TERMS);
  readonly #values = new Int32Array(SEGMENT.postings + MAX_PASSAGE_TERMS);
  #size = 0;

  constructor(db: Database, passage: number) {
    this.#passage = this.#first = passage;
    this.#insert = db.prepare("INSERT INTO postings VALUES (?, ?, ?, ?)");
  }

  add({ terms, bits, ends }: CountedTerms): void {
    const counts = this.#counts;
    let at = 0;
    for (const end of ends) {
      const passage = (this.#passage++ - this.#first) << FIELD_BITS;
      for (; at < end; at++) {
        const place = counts.placeOf(terms[at]);
        counts.slots[place]++;
        this.#places[this.#size] = place;
        this.#values[this.#size++] = passage | bits[at];
      }
      const hasRoom = this.#size < SEGMENT.postings && counts.size < SEGMENT.terms;
      if (!hasRoom || this.#passage - this.#first >= SEGMENT.passages) this.flush();
    }
  }

  /** Groups the postings by bucket and by term, with a counting sort. */
  flush(): void {
    const { slots, size } = this.#counts;
    const ends = new Int32Array(BUCKETS + 1);
    for (let at = 0; at < slots.length; at += 2)
      if (slots[at] !== 0) ends[bucketOf(slots[at]) + 1] += 2 + slots[at + 1];
    for (let bucket = 1; bucket < BUCKETS; bucket++) ends[bucket] += ends[bucket - 1];
    const rows = new Int32Array(2 * size + this.#size);
    for (let at = 0; at < slots.length; at += 2) {
      if (slots[at] === 0) continue;
      const bucket = bucketOf(slots[at]);
      const start = ends[bucket];
      rows[start] = keyOf(slots[at]);
      rows[start + 1] = slots[at + 1];
      ends[bucket] += 2 + slots[at + 1];
      // The count gives way to the place of the term's next posting.
      slots[at + 1] = start + 2;
    }
    for (let at = 0; at < this.#size; at++) rows[slots[this.#places[at]]++] = this.#values[at];
    for (let bucket = 0, start = 0; bucket < BUCKETS; start = ends[bucket++]) {
      const bytes = new Uint8Array(rows.buffer, 4 * start, 4 * (ends[bucket] - start));
      if (bytes.length > 0) this.#insert.run(bucket, this.#first, crc32(bytes), bytes);
    }
    this.#counts.clear();
    [this.#first, this.#size] = [this.#passage, 0];
  }
}
