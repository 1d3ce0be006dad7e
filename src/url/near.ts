const MAX_COMPARED_LENGTH = 200;
const digitsOf = (text: string): string => text.replace(/\D+/g, "");
const stemOf = (name: string): string => name.replace(/(?<=.)\.[a-z][a-z\d]{0,4}$/, "");

/** Finds, among the names that it is offered, the one that a missing name most likely meant. */
export class Nearest<Value> {
  /** Undefined while nothing has been near enough. */
  best: Value | undefined;
  readonly #wanted: string;
  readonly #stem: string | undefined;
  readonly #digits: string;
  #bestName = "";
  #bestScore: number;

  /** A `file` name may also differ by its extension. */
  constructor(wanted: string, kind: "file" | "anchor") {
    this.#wanted = wanted.normalize().toLowerCase();
    this.#stem = kind === "file" ? stemOf(this.#wanted) : undefined;
    this.#digits = digitsOf(this.#wanted);
    // One slip in four letters, and two at most: beyond that a guess misleads more often than it helps.
    this.#bestScore = Math.min(2, (this.#stem ?? this.#wanted).length >> 2) + 0.5;
  }

  /** The order of the offers does not matter. */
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
    if (this.#stem !== undefined && stemOf(name) === this.#stem) return 0.5;
    if (Math.abs(name.length - wanted.length) > this.#bestScore || name.length > MAX_COMPARED_LENGTH) return Infinity;
    // page-13 is another page, not a misspelling of page-12.
    return digitsOf(name) === this.#digits ? edits(wanted, name, this.#bestScore) : Infinity;
  }
}

/** Letters added, dropped, changed, or swapped with a neighbour. Infinity when there are more than `most`. */
function edits(a: string, b: string, most: number): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  if (at === a.length && at === b.length) return 0;
  if (most < 1) return Infinity;
  const after = (inA: number, inB: number): number => edits(a.slice(at + inA), b.slice(at + inB), most - 1);
  const swapped = a[at] === b[at + 1] && a[at + 1] === b[at];
  return 1 + Math.min(after(1, 0), after(0, 1), after(1, 1), swapped ? after(2, 2) : Infinity);
}
