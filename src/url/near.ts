const MAX_COMPARED_LENGTH = 200;
const digitsOf = (text: string): string => text.replace(/\D+/g, "");
const withoutExtension = (name: string): string => name.replace(/(?<=.)\.[a-z][a-z\d]{0,4}$/, "");

/** A name in the forms in which it is compared. One that is offered to many searches is prepared once. */
export interface Name {
  readonly written: string;
  readonly plain: string;
  readonly stem: string;
  /** Each character flips one bit, so one typo changes at most two. `stemBits` are those of the stem alone. */
  readonly bits: number;
  readonly stemBits: number;
}

export function nameOf(written: string): Name {
  const plain = written.normalize().toLowerCase();
  const stem = withoutExtension(plain);
  return { written, plain, stem, bits: bitsOf(plain), stemBits: bitsOf(stem) };
}

function bitsOf(text: string): number {
  let bits = 0;
  for (let at = 0; at < text.length; at++) bits ^= 1 << (text.charCodeAt(at) % 30);
  return bits;
}

/** Finds the candidate that a missing name was most likely meant to be. */
export class Nearest<Value> {
  /** Undefined until a candidate is similar enough. */
  best: Value | undefined;
  readonly #wanted: Name;
  readonly #isFile: boolean;
  readonly #digits: string;
  #bestName = "";
  #bestScore: number;

  /** A `file` name may also differ in its extension. */
  constructor(wanted: string, kind: "file" | "anchor") {
    this.#wanted = nameOf(wanted);
    this.#isFile = kind === "file";
    const { plain, stem } = this.#wanted;
    this.#digits = digitsOf(plain);
    // One typo in four letters is allowed, and two at most. Beyond that, a guess misleads more often than it helps.
    this.#bestScore = Math.min(2, (this.#isFile ? stem : plain).length >> 2) + 0.5;
  }

  /** The result does not depend on the order of the candidates. */
  offer(name: Name, value: Value): void {
    const score = this.#score(name);
    if (score > this.#bestScore) return;
    if (score === this.#bestScore && this.best !== undefined && name.written >= this.#bestName) return;
    this.best = value;
    this.#bestName = name.written;
    this.#bestScore = score;
  }

  #score({ plain, stem, bits, stemBits }: Name): number {
    const wanted = this.#wanted;
    if (stemBits === wanted.stemBits && stem === wanted.stem) {
      if (plain === wanted.plain) return 0;
      if (this.#isFile) return 0.5;
    }
    const limit = this.#bestScore;
    if (Math.abs(plain.length - wanted.plain.length) > limit || plain.length > MAX_COMPARED_LENGTH) return Infinity;
    let differing = bits ^ wanted.bits;
    for (let typos = 1; typos <= limit; typos++) {
      differing &= differing - 1;
      differing &= differing - 1;
    }
    // page-13 is another page, not a misspelling of page-12.
    return differing === 0 && digitsOf(plain) === this.#digits ? editDistance(wanted.plain, plain, limit) : Infinity;
  }
}

/** Counts insertions, deletions, substitutions and swaps of adjacent letters. Returns Infinity above `limit`. */
export function editDistance(a: string, b: string, limit: number): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  if (at === a.length && at === b.length) return 0;
  if (limit < 1) return Infinity;
  const after = (inA: number, inB: number): number => editDistance(a.slice(at + inA), b.slice(at + inB), limit - 1);
  const swapped = a[at] === b[at + 1] && a[at + 1] === b[at];
  return 1 + Math.min(after(1, 0), after(0, 1), after(1, 1), swapped ? after(2, 2) : Infinity);
}
