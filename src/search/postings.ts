import { crc32 } from "node:zlib";
import type { Database, Statement } from "../store/sqlite.js";
import { FIELD_BITS } from "./reader.js";
import { type CountedTerms, TERM_SEPARATOR } from "./term-counter.js";
import { detached } from "./terms.js";

/** These bound the memory of a build, and keep the passages of a segment within the bits of a posting. */
const SEGMENT = { postings: 2_000_000, terms: 100_000, passages: 2 ** (32 - FIELD_BITS) };
/** No passage has this many terms, as its text and its headings are limited in length. */
const ROOM = 50_000;

/** Each segment of passages gives each of its terms one more row in the table of postings. */
export class PostingsWriter {
  /** The numbers of the next passage, and of the first of the segment. */
  #passage: number;
  #first: number;
  readonly #insert: Statement;
  readonly #numbers = new Map<string, number>();
  /** The term and the value of each posting of the segment. */
  readonly #terms = new Int32Array(SEGMENT.postings + ROOM);
  readonly #values = new Int32Array(SEGMENT.postings + ROOM);
  #size = 0;

  constructor(db: Database, passage: number) {
    this.#passage = this.#first = passage;
    this.#insert = db.prepare("INSERT INTO postings VALUES (?, ?, ?, ?)");
  }

  #numberOf(term: string): number {
    return this.#numbers.get(term) ?? this.#numbers.set(detached(term), this.#numbers.size).size - 1;
  }

  add({ terms, places, bits, ends }: CountedTerms): void {
    const names = terms.split(TERM_SEPARATOR);
    const numbers = new Int32Array(names.length).fill(-1);
    let at = 0;
    for (const end of ends) {
      const passage = (this.#passage++ - this.#first) << FIELD_BITS;
      for (; at < end; at++) {
        const place = places[at];
        if (numbers[place] < 0) numbers[place] = this.#numberOf(names[place]);
        this.#terms[this.#size] = numbers[place];
        this.#values[this.#size++] = passage | bits[at];
      }
      const hasRoom = this.#size < SEGMENT.postings && this.#numbers.size < SEGMENT.terms;
      if (hasRoom && this.#passage - this.#first < SEGMENT.passages) continue;
      this.flush();
      numbers.fill(-1);
    }
  }

  /** Groups the postings by term, with a counting sort. */
  flush(): void {
    const ends = new Int32Array(this.#numbers.size + 1);
    for (let at = 0; at < this.#size; at++) ends[this.#terms[at] + 1]++;
    for (let term = 1; term < ends.length; term++) ends[term] += ends[term - 1];
    const sorted = new Int32Array(this.#size);
    for (let at = 0; at < this.#size; at++) sorted[ends[this.#terms[at]]++] = this.#values[at];
    for (const [text, term] of this.#numbers) {
      const start = term === 0 ? 0 : ends[term - 1];
      const bytes = new Uint8Array(sorted.buffer, 4 * start, 4 * (ends[term] - start));
      this.#insert.run(text, this.#first, crc32(bytes), bytes);
    }
    this.#numbers.clear();
    [this.#first, this.#size] = [this.#passage, 0];
  }
}
