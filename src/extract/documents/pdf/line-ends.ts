const WORD = /[\p{L}\p{M}]+(?:-[\p{L}\p{M}]+)*/gu;
const UNSPACED = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}、。，]{2}$/u;
/** These begin far more compounds than words. */
const COMPOUND_START = /^(well|self|non|half|cross|third|user|read|built|open|long|short|high|low)$/;
const CONJUNCTION = /^(and|or|und|oder)$/;
const MAX_WORD_LENGTH = 60;
/** With this many real hyphens at line ends for each split word, a document was set without hyphenation. */
const UNHYPHENATED_RATIO = 3;

export const endsInHyphen = (text: string): boolean => /[\p{L}\p{N}][-\u2010\u00ad]$/u.test(text.slice(-3));

/** The letters on both sides of a hyphen at a line end. */
function halvesOf(line: string, next: string): [string, string] {
  const left = /[\p{L}\p{M}]*$/u.exec(line.slice(-MAX_WORD_LENGTH, -1))?.[0] ?? "";
  return [left.toLowerCase(), (/^[\p{L}\p{M}]*/u.exec(next)?.[0] ?? "").toLowerCase()];
}

/** Tells a hyphen that splits a word from a real one, by how the document spells its words elsewhere. */
export class LineEnds {
  /** The words, and each pair of words around a hyphen. */
  readonly #counts = new Map<string, number>();
  readonly #isHyphenated: boolean;

  constructor(lines: readonly string[]) {
    const splits: [string, string][] = [];
    for (const [at, line] of lines.entries()) {
      const words: string[] = line.toLowerCase().match(WORD) ?? [];
      if (at > 0 && endsInHyphen(lines[at - 1])) words.shift();
      if (endsInHyphen(line)) {
        words.pop();
        splits.push(halvesOf(line, lines[at + 1] ?? ""));
      }
      for (const parts of words.map((word) => word.split("-"))) {
        const pairs = parts.slice(1).map((part, before) => `${parts[before]}-${part}`);
        for (const key of [...parts, ...pairs]) this.#counts.set(key, this.#count(key) + 1);
      }
    }
    const known = (hyphen: string): number => splits.filter((halves) => this.#count(halves.join(hyphen))).length;
    this.#isHyphenated = known("-") < UNHYPHENATED_RATIO * (known("") + 1);
  }

  /** Returns a line as it reads when `next` follows it in the same paragraph. */
  before(line: string, next: string): string {
    if (line.endsWith("\u00ad")) return line.slice(0, -1);
    if (!endsInHyphen(line)) {
      const isInUrl =
        /:\/\/\S*[/_=?&#]$|\bhttps?:(\/\/)?$/.test(line.slice(-2 * MAX_WORD_LENGTH)) && !/^\p{Lu}/u.test(next);
      return isInUrl || /\S[–—]$/.test(line.slice(-2)) || UNSPACED.test(line.slice(-1) + next[0]) ? line : `${line} `;
    }
    const [left, right] = halvesOf(line, next);
    if (left === "" || right === "") return line;
    const [joined, hyphenated] = [this.#count(left + right), this.#count(`${left}-${right}`)];
    if (joined + hyphenated > 0) return joined > hyphenated ? line.slice(0, -1) : line;
    if (CONJUNCTION.test(right)) return `${line} `;
    const isReal =
      !this.#isHyphenated ||
      left.length < 2 ||
      COMPOUND_START.test(left) ||
      /^(\p{Ll}\p{Lu}|\p{Lu}\p{Ll})/u.test(line.slice(-2, -1) + next[0]) ||
      /[-/]/.test(line.slice(-left.length - 2, -left.length - 1) + next.charAt(right.length)) ||
      [left, right].every((half) => half.length > 2 && this.#count(half) > 0);
    return isReal ? line : line.slice(0, -1);
  }

  #count(word: string): number {
    return this.#counts.get(word) ?? 0;
  }
}
