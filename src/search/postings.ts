// Collects the postings of passages. This is the hot path of a build, so terms are numbers, in flat arrays.

import { crc32 } from "node:zlib";
import type { Database, Statement } from "../store/sqlite.js";
import { FIELD, FIELD_BITS } from "./reader.js";
import { analyse, detached, tokensOf } from "./terms.js";

/** These bound the memory of a build, and keep the passages of a batch within the bits of a posting. */
const BATCH = { postings: 2_000_000, terms: 100_000, passages: 2 ** (32 - FIELD_BITS) };
/** No passage has this many terms, as its text and its headings are limited in length. */
const ROOM = 50_000;

/** Each batch of passages gives each of its terms one more row in the table of postings. */
export class PostingsWriter {
  /** The number of the passage that is being read. */
  passage: number;
  #first: number;
  readonly #insert: Statement;
  readonly #numbers = new Map<string, number>();
  /** For each token, the number of its words, and then the numbers of its terms. */
  readonly #tokens = new Map<string, number[]>();
  /** The term and the value of each posting of the batch. Those of this passage start at `#start`. */
  readonly #terms = new Int32Array(BATCH.postings + ROOM);
  readonly #values = new Int32Array(BATCH.postings + ROOM);
  #start = 0;
  #size = 0;
  /** For each term, the place of its last posting. */
  readonly #last = new Int32Array(BATCH.terms + ROOM).fill(-1);

  constructor(db: Database, passage: number) {
    this.passage = this.#first = passage;
    this.#insert = db.prepare("INSERT INTO postings VALUES (?, ?, ?, ?)");
  }

  #numberOf(term: string): number {
    return this.#numbers.get(term) ?? this.#numbers.set(detached(term), this.#numbers.size).size - 1;
  }

  #add(term: number, field: number): void {
    if (this.#last[term] < this.#start) {
      this.#last[term] = this.#size;
      this.#terms[this.#size] = term;
      this.#values[this.#size++] = (this.passage - this.#first) << FIELD_BITS;
    }
    const at = this.#last[term];
    if (field !== FIELD.count) this.#values[at] |= field;
    else if ((this.#values[at] & FIELD.count) < FIELD.count) this.#values[at]++;
  }

  addTerm(term: string, field: number): void {
    this.#add(this.#numberOf(term), field);
  }

  /** Returns the number of its words. */
  addText(text: string, field: number): number {
    let length = 0;
    for (const token of tokensOf(text)) {
      let numbers = this.#tokens.get(token);
      if (!numbers) {
        const { words, terms } = analyse(token);
        numbers = [words.length, ...terms.map((term) => this.#numberOf(term))];
        this.#tokens.set(detached(token), numbers);
      }
      length += numbers[0];
      for (let at = 1; at < numbers.length; at++) this.#add(numbers[at], field);
    }
    return length;
  }

  endPassage(): void {
    this.passage++;
    this.#start = this.#size;
    const terms = Math.max(this.#numbers.size, this.#tokens.size);
    if (this.#size >= BATCH.postings || terms >= BATCH.terms || this.passage - this.#first >= BATCH.passages)
      this.flush();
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
    this.#tokens.clear();
    this.#last.fill(-1);
    [this.#first, this.#start, this.#size] = [this.passage, 0, 0];
  }
}
