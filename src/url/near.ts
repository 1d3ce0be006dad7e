const MAX_COMPARED_LENGTH = 200;
const digitsOf = (text: string): string => text.replace(/\D+/g, "");
const withoutExtension = (name: string): string => name.replace(/(?<=.)\.[a-z][a-z\d]{0,4}$/, "");

/** Finds the candidate that a missing name was most likely meant to be. */
export class Nearest<Value> {
  /** Undefined until a candidate is similar enough. */
  best: Value | undefined;
  readonly #wanted: string;
  readonly #stem: string | undefined;
  readonly #digits: string;
  #bestName = "";
  #bestScore: number;

  /** A `file` name may also differ in its extension. */
  constructor(wanted: string, kind: "file" | "anchor") {
    this.#wanted = wanted.normalize().toLowerCase();
    this.#stem = kind === "file" ? withoutExtension(this.#wanted) : undefined;
    this.#digits = digitsOf(this.#wanted);
    // One typo in four letters is allowed, and two at most. Beyond that, a guess misleads more often than it helps.
    this.#bestScore = Math.min(2, (this.#stem ?? this.#wanted).length >> 2) + 0.5;
  }

  /** The result does not depend on the order of the candidates. */
  offer(name: string, value: Value): void {
    const score = this.#score(name.normalize().toLowerCase());
    if (score > this.#bestScore) return;
    if (score === this.#bestScore && this.best !== undefined && name >= this.#bestName) return;
    this.best = value;
    this.#bestName = name;
    this.#bestScore = score;
  }

  #score(name: string): number {
    const wanted = this.#wanted;
    if (name === wanted) return 0;
    if (this.#stem !== undefined && withoutExtension(name) === this.#stem) return 0.5;
    if (Math.abs(name.length - wanted.length) > this.#bestScore || name.length > MAX_COMPARED_LENGTH) return Infinity;
    // page-13 is another page, not a misspelling of page-12.
    return digitsOf(name) === this.#digits ? editDistance(wanted, name, this.#bestScore) : Infinity;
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
