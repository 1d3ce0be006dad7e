import { escapeLineStart } from "./escape.js";

const PUNCTUATION = /[\p{P}\p{S}\p{Cs}]/u;
const BOUNDARY = /[\s!-/:-@[-`{-~\p{P}]/u;
/** Only a line that starts with one of these can be read as another kind of block, unless it has special characters. */
const BLOCK_START = /^[#>+=:\d-]/;

/** CommonMark reads a delimiter that has punctuation on its inner side only if its outer side is not a letter. */
function canDelimit(inner: string, outer: string | undefined): boolean {
  if (outer === "*" || outer === "~" || /\s/.test(inner)) return false;
  return outer === undefined || BOUNDARY.test(outer) || !PUNCTUATION.test(inner);
}

/** Joins pieces of Markdown. It holds a space back until text follows, so that spaces end up outside delimiters. */
export class Line {
  /** A piece may form new markup with its neighbor, or with the start of a line. Most lines have none. */
  needsCare = false;
  /** The array serves one line after another, so it is longer than `#length`. */
  readonly #parts = [""];
  #length = 0;
  #gap = "";
  /** The position after the last code span. */
  #codeEnd = -1;
  /** The positions of opening and closing delimiters in turn. */
  readonly #delimiters: number[] = [];

  /** A tab is a line break that cannot be written as one. Between two numbers or before a price it becomes a semicolon, and else a space. */
  gap(gap: " " | "\t" | "\n"): void {
    if (gap !== " " || this.#gap === "") this.#gap = gap;
    if (gap === "\n") this.needsCare = true;
  }

  add(markdown: string): void {
    if (this.#gap === "\t")
      this.#gap = /^(?:\d\d|[\p{L}\d]\p{Sc})$/u.test(`${this.#neighbor(this.#length, -1)}${markdown[0]}`) ? "; " : " ";
    if (this.#gap !== "" && this.#length > 0) this.close(this.#gap);
    this.#gap = "";
    this.close(markdown);
  }

  /** Adds a code span that holds no backtick. */
  addCode(code: string): void {
    this.needsCare ||= this.#gap === "" && this.#codeEnd === this.#length;
    this.add(`\`${code}\``);
    this.#codeEnd = this.#length;
  }

  /** Adds a closing piece, which goes before any space that is held back. */
  close(markdown: string): void {
    this.#parts[this.#length++] = markdown;
  }

  /** Opens emphasis, or closes what is open. */
  delimit(delimiter: string): void {
    if (this.#delimiters.length % 2 === 0) this.add(delimiter);
    else this.close(delimiter);
    this.#delimiters.push(this.#length - 1);
  }

  /** Returns the Markdown, and starts anew. */
  take(isParagraph: boolean): string {
    const parts = this.#parts;
    if (this.#delimiters.length > 0) this.#dropFalseDelimiters();
    if (this.needsCare) this.#separate();
    let markdown = "";
    for (let index = 0; index < this.#length; index++) markdown += parts[index];
    const isEscaped = isParagraph && (this.needsCare || this.#mayStartBlock());
    this.#length = 0;
    this.#codeEnd = -1;
    this.#gap = "";
    this.needsCare = false;
    if (!isEscaped) return markdown;
    return markdown.includes("\n") ? markdown.split("\n").map(escapeLineStart).join("\\\n") : escapeLineStart(markdown);
  }

  #mayStartBlock(): boolean {
    return this.#length > 0 && this.#parts[0] !== "[" && BLOCK_START.test(this.#parts[0]);
  }

  /** Returns the last character before a position, or the first one after it. */
  #neighbor(position: number, step: 1 | -1): string | undefined {
    for (let at = position + step; at >= 0 && at < this.#length; at += step) {
      const part = this.#parts[at];
      if (part !== "") return part[step === 1 ? 0 : part.length - 1];
    }
    return undefined;
  }

  /** Removes the emphasis that a parser would show as asterisks. A deletion changes the meaning, so it gets spaces instead. */
  #dropFalseDelimiters(): void {
    const delimiters = this.#delimiters;
    for (let index = 0; index < delimiters.length; index += 2) {
      const open = delimiters[index];
      const close = delimiters[index + 1];
      const opens = canDelimit(this.#neighbor(open, 1) ?? " ", this.#neighbor(open, -1));
      const closes = canDelimit(this.#neighbor(close, -1) ?? " ", this.#neighbor(close, 1));
      if (opens && closes) continue;
      const isDeletion = this.#parts[open] === "~~";
      this.#parts[open] = isDeletion ? (opens ? "~~" : " ~~") : "";
      this.#parts[close] = isDeletion ? (closes ? "~~" : "~~ ") : "";
      this.needsCare = true;
    }
    delimiters.length = 0;
  }

  /** Keeps adjacent pieces from forming new markup. */
  #separate(): void {
    const parts = this.#parts;
    let previous = -1;
    for (let index = 0; index < this.#length; index++) {
      const part = parts[index];
      if (part === "") continue;
      const before = previous < 0 ? "" : parts[previous];
      const first = part[0];
      if (part === "[" && before.endsWith("!")) parts[previous] = `${before.slice(0, -1)}\\!`;
      // A link whose text starts with a caret would be the mark of a footnote.
      else if (first === "^" && before === "[") parts[index] = `\\${part}`;
      else if (first === "`" || first === "$") parts[index] = before.endsWith(first) ? ` ${part}` : part;
      // After the mark of a footnote, these would start a link or a definition.
      else if ((first === "(" || first === ":") && before.startsWith("[^")) parts[index] = `\\${part}`;
      previous = index;
    }
  }
}
