import { collapseSpaces } from "../../white-space.js";
import { codeSpan, escapeLineStart, escapeProse, escapeText } from "./escape.js";

/** How a piece of text is shown. Emphasis does not nest, because nested delimiters are read in too many ways. */
export interface Style {
  readonly code: boolean;
  readonly emphasis: "" | "*" | "**" | "~~";
  /** An object, so that two adjacent links to one target stay two links. */
  readonly link: Link | undefined;
}

export interface Link {
  /** Returns the escaped destination, or undefined if the text is to be written without a link. */
  target(): string | undefined;
}

export const PLAIN: Style = { code: false, emphasis: "", link: undefined };

interface Run extends Style {
  text: string;
  readonly kind: "text" | "markup" | "break";
  /** The text that a reader sees of markup. */
  readonly plain: string;
}

/** Where the text goes. Only a paragraph can hold line breaks. */
export type InlineContext = "paragraph" | "heading" | "cell";

/** Two prices in a sentence are no formula, because one ends neither after a space nor before a digit. */
const LIKE_FORMULA = /\$[^$]*(?<!\s)\$(?!\d)/;
const PUNCTUATION = /[\p{P}\p{S}\p{Cs}]/u;
const BOUNDARY = /[\s!-/:-@[-`{-~\p{P}]/u;

/** CommonMark reads a delimiter that has punctuation on its inner side only if its outer side is not a letter. */
function canDelimit(inner: string, outer: string | undefined): boolean {
  if (outer === "*" || outer === "~" || /\s/.test(inner)) return false;
  return outer === undefined || BOUNDARY.test(outer) || !PUNCTUATION.test(inner);
}

/** Joins pieces of Markdown. It holds a space back until text follows, so that spaces end up outside delimiters. */
class Line {
  readonly parts: string[] = [];
  #gap = "";

  gap(gap: string): void {
    if (this.#gap !== "\n") this.#gap = gap;
  }

  /** Returns the position of the piece. */
  add(markdown: string): number {
    if (this.#gap !== "" && this.parts.length > 0) this.parts.push(this.#gap);
    this.#gap = "";
    return this.parts.push(markdown) - 1;
  }

  /** Adds a closing delimiter, which goes before any space that is held back. */
  close(markdown: string): number {
    return this.parts.push(markdown) - 1;
  }

  /** Returns the last character before a position, or the first one after it. */
  neighbor(position: number, step: 1 | -1): string | undefined {
    let at = position + step;
    while (this.parts[at] === "") at += step;
    return this.parts[at]?.at(step === 1 ? 0 : -1);
  }
}

/** Collects the text of one paragraph, heading or cell, and writes it as inline Markdown. */
export class InlineWriter {
  #runs: Run[] = [];

  get isEmpty(): boolean {
    return this.#runs.length === 0;
  }

  text(text: string, { code, emphasis, link }: Style): void {
    const last = this.#runs.at(-1);
    if (!last && text.trim() === "") return;
    // Text is joined before it is escaped, because markup can be split over several elements. Two code spans cannot touch,
    // so they are joined whatever their emphasis.
    if (last?.kind === "text" && last.code === code && last.link === link && (code || last.emphasis === emphasis)) {
      last.text += text;
    } else if (text !== "") this.#runs.push({ kind: "text", text, plain: "", code, emphasis, link });
  }

  /** Adds finished Markdown. */
  markup(text: string, plain: string, { emphasis, link }: Style, after = ""): void {
    this.#runs.push({ kind: "markup", text, plain, code: false, emphasis, link });
    this.text(after, PLAIN);
  }

  image(alt: string, target: string, style: Style): void {
    this.markup(`![${escapeText(collapseSpaces(alt).trim())}](${target})`, "", style);
  }

  /** Returns what was collected as a reader sees it. The space beside an image counts, as it does in GitHub's anchors. */
  plainText(): string {
    const texts = this.#runs.map((run) => (run.kind === "text" ? run.text : run.plain || "\ufffc"));
    return collapseSpaces(texts.join("")).trim().replaceAll("\ufffc", "");
  }

  lineBreak(): void {
    if (!this.isEmpty)
      this.#runs.push({ kind: "break", text: "", plain: " ", code: false, emphasis: "", link: undefined });
  }

  /** Returns the Markdown of what was collected, and starts anew. */
  take(context: InlineContext): string {
    const markdown = render(this.#runs, context);
    this.#runs = [];
    if (context !== "paragraph") return markdown;
    return markdown.includes("\n") ? markdown.split("\n").map(escapeLineStart).join("\\\n") : escapeLineStart(markdown);
  }
}

function render(runs: readonly Run[], context: InlineContext): string {
  const line = new Line();
  const delimiters: [open: number, close: number][] = [];
  let link: Link | undefined;
  let target: string | undefined;
  let emphasis = "";
  let emphasisAt = 0;
  let emphasisInLink = false;
  let hasFormula: boolean | undefined;
  const escapeDollars = (text: string): string => {
    if (!text.includes("$")) return text;
    hasFormula ??= runs.some((run) => run.kind === "markup" && run.text[0] === "$");
    return hasFormula || LIKE_FORMULA.test(text)
      ? text.replace(/<http\S*?>|\$/g, (part) => (part === "$" ? "\\$" : part))
      : text;
  };
  const endEmphasis = () => {
    if (emphasis !== "") delimiters.push([emphasisAt, line.close(emphasis)]);
    emphasis = "";
  };
  const endLink = () => {
    if (emphasisInLink) endEmphasis();
    if (target !== undefined) line.close(`](${target})`);
    link = target = undefined;
  };
  const startEmphasis = (run: Run) => {
    emphasis = run.emphasis;
    emphasisInLink = link !== undefined;
    if (emphasis !== "") emphasisAt = line.add(emphasis);
  };

  for (let index = 0; index < runs.length; index++) {
    const run = runs[index];
    if (run.kind === "break") {
      line.gap(context === "paragraph" ? "\n" : " ");
      continue;
    }
    const spaced = run.kind === "text" ? collapseSpaces(run.text) : run.text;
    const text = spaced.trim();
    if (text[0] !== spaced[0]) line.gap(" ");
    if (text === "") continue;
    if (run.link !== link) {
      endLink();
      // Emphasis goes around a link only if it covers the whole link.
      let end = index;
      while (run.link && runs[end + 1]?.link === run.link && runs[end + 1].emphasis === run.emphasis) end++;
      const uniform = !run.link || (runs[end + 1]?.link !== run.link && runs[end + 1]?.kind !== "break");
      if (!uniform || run.emphasis !== emphasis) {
        endEmphasis();
        if (uniform) startEmphasis(run);
      }
      link = run.link;
      target = link?.target();
      if (target === text && runs[index + 1]?.link !== link && !run.code && /^https?:.*[_~*]/.test(text))
        target = undefined;
      if (target !== undefined) line.add("[");
    }
    if (run.emphasis !== emphasis) {
      endEmphasis();
      startEmphasis(run);
    }
    if (run.kind === "markup") line.add(text);
    else if (run.code) line.add(codeSpan(text, context === "cell"));
    else line.add(escapeDollars(target === undefined ? escapeProse(text) : escapeText(text)));
    if (text.at(-1) !== spaced.at(-1)) line.gap(" ");
  }
  endLink();
  endEmphasis();
  return finish(line, delimiters);
}

/** Removes the emphasis that a parser would show as asterisks, and keeps adjacent pieces from forming new markup. */
function finish(line: Line, delimiters: readonly (readonly [number, number])[]): string {
  const { parts } = line;
  if (parts.length === 1) return parts[0];
  for (const [open, close] of delimiters) {
    const opens = canDelimit(line.neighbor(open, 1) ?? " ", line.neighbor(open, -1));
    if (opens && canDelimit(line.neighbor(close, -1) ?? " ", line.neighbor(close, 1))) continue;
    parts[open] = parts[close] = "";
  }
  let previous = -1;
  for (let index = 0; index < parts.length; index++) {
    const part = parts[index];
    if (part === "") continue;
    const before = previous < 0 ? "" : parts[previous];
    if (part === "[" && before.endsWith("!")) parts[previous] = `${before.slice(0, -1)}\\!`;
    else if (part[0] === "`" || part[0] === "$") parts[index] = before.endsWith(part[0]) ? ` ${part}` : part;
    // After the mark of a footnote, these would start a link or a definition.
    else if ((part[0] === "(" || part[0] === ":") && before.startsWith("[^")) parts[index] = `\\${part}`;
    previous = index;
  }
  return parts.join("");
}
