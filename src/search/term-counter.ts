// Finds the terms of passages. This is the hot path of a build, so terms are numbers, in flat arrays.

import { HashTable, hashOf } from "./hashes.js";
import { FIELD } from "./reader.js";
import { analyse, tokensOf } from "./terms.js";

/** No passage has this many terms or tokens, as its text and its headings are limited in length. */
export const MAX_PASSAGE_TERMS = 50_000;
const [CACHED_TEXTS, CACHED_TERMS] = [2 ** 18, 2 ** 20];
const isSpace = (code: number): boolean => code <= 32 || code === 0xa0;

/** The postings of a batch of passages. Each is the hash of a term, and its `FIELD` bits in a passage. */
export interface CountedTerms {
  readonly terms: Float64Array;
  readonly bits: Uint16Array;
  /** Where the postings of each passage end. */
  readonly ends: number[];
}

export class TermCounter {
  /**
   * A token, or the text between two spaces, is analysed once. Its hash leads to a list, which has the number of its
   * words, the number of its terms, and the terms.
   */
  readonly #known = new HashTable(CACHED_TEXTS);
  readonly #lists = new Float64Array(CACHED_TERMS);
  #listsEnd = 1;
  /** For each term, 1 more than the place of its last posting. */
  readonly #last = new HashTable(2 ** 16);
  #terms = new Float64Array(2 * MAX_PASSAGE_TERMS);
  #bits = new Uint16Array(2 * MAX_PASSAGE_TERMS);
  #ends: number[] = [];
  /** The postings of this passage lie between these. */
  #start = 0;
  #size = 0;

  #add(term: number, field: number): void {
    const place = this.#last.placeOf(term);
    const at = (this.#last.slots[place] | 0) - 1;
    if (at < this.#start) {
      this.#terms[this.#size] = term;
      this.#bits[this.#size++] = field === FIELD.count ? 1 : field;
      this.#last.slots[place] = this.#size;
    } else if (field !== FIELD.count) this.#bits[at] |= field;
    else if ((this.#bits[at] & FIELD.count) < FIELD.count) this.#bits[at]++;
  }

  addTerm(term: string, field: number): void {
    this.#add(hashOf(term), field);
  }

  /** Returns the number of its words. No token has a space, so the text between spaces can be read by itself. */
  addText(text: string, field: number): number {
    const [known, lists] = [this.#known, this.#lists];
    let words = 0;
    for (let start = 0, end = 0; start < text.length; start = ++end) {
      while (end < text.length && !isSpace(text.charCodeAt(end))) end++;
      if (end === start) continue;
      const place = known.placeOf(hashOf(text, start, end));
      if (known.slots[place] === 0) known.slots[place] = this.#learn(text.slice(start, end));
      const list = known.slots[place] | 0;
      words += lists[list];
      for (let at = list + 2, last = at + lists[list + 1]; at < last; at++) this.#add(lists[at], field);
    }
    return words;
  }

  #learn(text: string): number {
    const [known, lists] = [this.#known, this.#lists];
    const tokens = tokensOf(text).map((token) => {
      const place = known.placeOf(-hashOf(token));
      if (known.slots[place] === 0) {
        const { words, terms } = analyse(token);
        known.slots[place] = this.#store(
          words.length,
          terms.map((term) => hashOf(term)),
        );
      }
      return known.slots[place];
    });
    if (tokens.length === 1) return tokens[0];
    let words = 0;
    const terms: number[] = [];
    for (const list of tokens) {
      words += lists[list];
      for (let at = 0; at < lists[list + 1]; at++) terms.push(lists[list + 2 + at]);
    }
    return this.#store(words, terms);
  }

  #store(words: number, terms: readonly number[]): number {
    const [lists, list] = [this.#lists, this.#listsEnd];
    lists[this.#listsEnd++] = words;
    lists[this.#listsEnd++] = terms.length;
    for (const term of terms) lists[this.#listsEnd++] = term;
    return list;
  }

  /** It also makes room for the next passage. */
  endPassage(): void {
    this.#start = this.#size;
    this.#ends.push(this.#size);
    if (this.#last.size + MAX_PASSAGE_TERMS >= 2 ** 16) this.#last.clear();
    if (this.#known.size > 0.7 * CACHED_TEXTS || this.#listsEnd > 0.8 * CACHED_TERMS) {
      this.#known.clear();
      this.#listsEnd = 1;
    }
    if (this.#size + MAX_PASSAGE_TERMS < this.#terms.length) return;
    const [terms, bits] = [this.#terms, this.#bits];
    [this.#terms, this.#bits] = [new Float64Array(2 * terms.length), new Uint16Array(2 * bits.length)];
    this.#terms.set(terms);
    this.#bits.set(bits);
  }

  /** Ends a batch. */
  take(): CountedTerms {
    const counted = {
      terms: this.#terms.slice(0, this.#size),
      bits: this.#bits.slice(0, this.#size),
      ends: this.#ends,
    };
    [this.#ends, this.#start, this.#size] = [[], 0, 0];
    this.#last.clear();
    return counted;
  }
}
