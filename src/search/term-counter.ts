// Finds the terms of passages. This is the hot path of a build, so terms are numbers, in flat arrays.

import { FIELD } from "./reader.js";
import { analyse, detached, tokensOf } from "./terms.js";

const CACHE_SLOTS = 2 ** 16;
const MAX_CACHED_LENGTH = 100;
/** The counter forgets its terms between batches once it has this many. */
const MAX_TERMS = 100_000;
const NO_BREAK_SPACE = 0xa0;

export const TERM_SEPARATOR = "\0";

/** The terms of a batch of passages. */
export interface CountedTerms {
  /** The distinct terms, joined by `TERM_SEPARATOR`. */
  readonly terms: string;
  /** Each is a place in `terms`, and the `FIELD` bits of that term in a passage. */
  readonly places: Int32Array;
  readonly bits: Uint16Array;
  /** Where the postings of each passage end. */
  readonly ends: number[];
}

function grown(numbers: Int32Array): Int32Array {
  const larger = new Int32Array(2 * numbers.length);
  larger.set(numbers);
  return larger;
}

export class TermCounter {
  readonly #numbers = new Map<string, number>();
  #names: string[] = [];
  /** For each token, the number of its words, and then the numbers of its terms. */
  readonly #tokens = new Map<string, number[]>();
  /** The same for the latest text between spaces with each hash. A hit makes no string and runs no pattern. */
  readonly #cachedTexts: string[] = new Array(CACHE_SLOTS).fill("");
  readonly #cachedNumbers: number[][] = new Array(CACHE_SLOTS).fill([0]);
  /** The term and the bits of each posting of the batch. Those of this passage start at `#start`. */
  #terms: Int32Array = new Int32Array(4096);
  #bits: Int32Array = new Int32Array(4096);
  #ends: number[] = [];
  #start = 0;
  #size = 0;
  /** For each term, 1 more than the place of its last posting. It is not positive if the batch lacks the term. */
  #last: Int32Array = new Int32Array(4096);

  #numberOf(term: string): number {
    const known = this.#numbers.get(term);
    if (known !== undefined) return known;
    const number = this.#names.push(detached(term)) - 1;
    this.#numbers.set(this.#names[number], number);
    if (number === this.#last.length) this.#last = grown(this.#last);
    return number;
  }

  #add(term: number, field: number): void {
    const at = this.#last[term] - 1;
    if (at < this.#start) {
      if (this.#size === this.#terms.length) [this.#terms, this.#bits] = [grown(this.#terms), grown(this.#bits)];
      this.#terms[this.#size] = term;
      this.#bits[this.#size++] = field === FIELD.count ? 1 : field;
      this.#last[term] = this.#size;
    } else if (field !== FIELD.count) this.#bits[at] |= field;
    else if ((this.#bits[at] & FIELD.count) < FIELD.count) this.#bits[at]++;
  }

  addTerm(term: string, field: number): void {
    this.#add(this.#numberOf(term.replaceAll(TERM_SEPARATOR, " ")), field);
  }

  /** Returns the number of its words. No token has a space, so the text between spaces can be read by itself. */
  addText(text: string, field: number): number {
    let [length, start, hash] = [0, 0, 0];
    for (let at = 0; at <= text.length; at++) {
      const code = at < text.length ? text.charCodeAt(at) : 0;
      if (code > 32 && code !== NO_BREAK_SPACE) {
        hash = Math.imul(hash ^ code, 0x01000193);
        continue;
      }
      if (at > start) {
        const numbers = this.#numbersOf(text, start, at, (hash ^ (hash >>> 16)) & (CACHE_SLOTS - 1));
        length += numbers[0];
        for (let next = 1; next < numbers.length; next++) this.#add(numbers[next], field);
      }
      start = at + 1;
      hash = 0;
    }
    return length;
  }

  #numbersOf(text: string, start: number, end: number, slot: number): number[] {
    const cached = this.#cachedTexts[slot];
    let isSame = cached.length === end - start;
    for (let at = 0; isSame && at < cached.length; at++) isSame = cached.charCodeAt(at) === text.charCodeAt(start + at);
    if (isSame) return this.#cachedNumbers[slot];
    const [part, all] = [text.slice(start, end), [0]];
    for (const token of tokensOf(part)) {
      let numbers = this.#tokens.get(token);
      if (!numbers) {
        const { words, terms } = analyse(token);
        numbers = [words.length, ...terms.map((term) => this.#numberOf(term))];
        this.#tokens.set(detached(token), numbers);
      }
      all[0] += numbers[0];
      for (let at = 1; at < numbers.length; at++) all.push(numbers[at]);
    }
    if (part.length <= MAX_CACHED_LENGTH) [this.#cachedTexts[slot], this.#cachedNumbers[slot]] = [detached(part), all];
    return all;
  }

  endPassage(): void {
    this.#start = this.#size;
    this.#ends.push(this.#size);
  }

  /** Ends a batch. Its terms are numbered afresh, so that the result does not depend on earlier batches. */
  take(): CountedTerms {
    const [terms, last, names] = [this.#terms.subarray(0, this.#size), this.#last, [] as string[]];
    const places = new Int32Array(terms.length);
    for (let at = 0; at < terms.length; at++) {
      if (last[terms[at]] > 0) last[terms[at]] = -names.push(this.#names[terms[at]]);
      places[at] = -last[terms[at]] - 1;
    }
    const counted = {
      terms: names.join(TERM_SEPARATOR),
      places,
      bits: new Uint16Array(this.#bits.subarray(0, this.#size)),
      ends: this.#ends,
    };
    [this.#ends, this.#start, this.#size] = [[], 0, 0];
    if (Math.max(this.#names.length, this.#tokens.size) >= MAX_TERMS) {
      this.#numbers.clear();
      this.#tokens.clear();
      this.#cachedTexts.fill("");
      this.#names = [];
    }
    return counted;
  }
}
