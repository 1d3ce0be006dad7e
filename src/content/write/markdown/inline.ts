import { collapseSpaces, isBlank } from "../../white-space.js";
import { codeSpan, escapeProse, escapeText } from "./escape.js";
import { Line } from "./line.js";
import type { Link } from "./targets.js";

export type Emphasis = "" | "*" | "**" | "~~";

/** How a piece of text is shown. Emphasis does not nest, because nested delimiters are read in too many ways. */
export class Style {
  readonly code: boolean;
  readonly emphasis: Emphasis;
  readonly link: Link | undefined;

  constructor(code: boolean, emphasis: Emphasis, link: Link | undefined) {
    this.code = code;
    this.emphasis = emphasis;
    this.link = link;
  }
}

export const PLAIN = new Style(false, "", undefined);

/** A piece of a line in one style, which points to the next. */
class Run {
  readonly kind: "text" | "markup" | "break";
  text: string;
  /** The text that a reader sees of markup. */
  readonly plain: string;
  readonly style: Style;
  next: Run | undefined = undefined;

  constructor(kind: Run["kind"], text: string, plain: string, style: Style) {
    this.kind = kind;
    this.text = text;
    this.plain = plain;
    this.style = style;
  }
}

/** Where the text goes. Only a paragraph can hold line breaks. */
export type InlineContext = "paragraph" | "heading" | "cell";

/** Two prices in a sentence are no formula, because one ends neither after a space nor before a digit. */
const LIKE_FORMULA = /\$[^$]*(?<!\s)\$(?!\d)/;
/** Most text has none of these, and is written as it is: white space to collapse, or what may be read as markup. */
const SPECIAL_IN_TEXT = /[\p{Cc}\xa0\xad\u2028\u2029\\`*_[\]<&~|$!]| {2}/u;
const SPECIAL_IN_CODE = /[\p{Cc}\xa0\xad\u2028\u2029`|\]]| {2}/u;
const MARKUP_IN_TEXT = /[\\`*_[\]<&~|$!]/;
const MARKUP_IN_CODE = /[`|\]]/;

/** Collects the text of one paragraph, heading or cell, and writes it as inline Markdown. */
export class InlineWriter {
  #first: Run | undefined = undefined;
  #last: Run | undefined = undefined;
  #hasFormula = false;
  readonly #line = new Line();
  /** What is open at the end of the line. */
  #link: Link | undefined = undefined;
  #target: string | undefined = undefined;
  #emphasis: Emphasis = "";
  #isEmphasisInLink = false;

  get isEmpty(): boolean {
    return this.#last === undefined;
  }

  #add(run: Run): void {
    if (this.#last === undefined) this.#first = run;
    else this.#last.next = run;
    this.#last = run;
  }

  text(text: string, style: Style): void {
    const last = this.#last;
    if (last === undefined ? isBlank(text) : text.length === 0) return;
    // Text is joined before it is escaped, because markup can be split over several elements.
    if (last !== undefined && last.kind === "text" && isJoined(last.style, style)) last.text += text;
    else this.#add(new Run("text", text, "", style));
  }

  /** Adds finished Markdown. */
  markup(text: string, plain: string, style: Style, after = ""): void {
    this.#hasFormula ||= text[0] === "$";
    this.#add(new Run("markup", text, plain, style));
    this.text(after, PLAIN);
  }

  image(alt: string, target: string, style: Style): void {
    this.markup(`![${escapeText(collapseSpaces(alt).trim())}](${target})`, "", style);
  }

  /** Returns what was collected as a reader sees it. The space beside an image counts, as it does in GitHub's anchors. */
  plainText(): string {
    let text = "";
    for (let run = this.#first; run; run = run.next) text += run.kind === "text" ? run.text : run.plain || "\ufffc";
    return collapseSpaces(text).trim().replaceAll("\ufffc", "");
  }

  lineBreak(): void {
    if (this.#last !== undefined) this.#add(new Run("break", "", " ", PLAIN));
  }

  /** Returns the Markdown of what was collected, and starts anew. */
  take(context: InlineContext): string {
    if (this.#first === undefined) return "";
    for (let run: Run | undefined = this.#first; run !== undefined; run = run.next) {
      if (run.kind === "break") this.#line.gap(context === "paragraph" ? "\n" : context === "cell" ? "\t" : " ");
      else this.#write(run, context);
    }
    this.#endLink();
    this.#setEmphasis("");
    this.#first = this.#last = undefined;
    this.#hasFormula = false;
    return this.#line.take(context === "paragraph");
  }

  #write(run: Run, context: InlineContext): void {
    const line = this.#line;
    const { code, emphasis, link } = run.style;
    if (run.text === "\n" || run.text === " ") {
      line.gap(" ");
      return;
    }
    const isText = run.kind === "text";
    const isSpecial = !isText || (code ? SPECIAL_IN_CODE : SPECIAL_IN_TEXT).test(run.text);
    const spaced = isText && isSpecial ? collapseSpaces(run.text) : run.text;
    const text = spaced.trim();
    const trimmed = spaced.length - text.length;
    const leading = trimmed > 0 ? spaced.length - spaced.trimStart().length : 0;
    if (leading > 0) line.gap(" ");
    if (text.length === 0) return;
    if (link !== this.#link) this.#startLink(run, text);
    if (emphasis !== this.#emphasis) this.#setEmphasis(emphasis);
    if (isSpecial && (!isText || (code ? MARKUP_IN_CODE : MARKUP_IN_TEXT).test(text))) {
      line.needsCare = true;
      line.add(!isText ? text : code ? codeSpan(text, context === "cell") : this.#escaped(text));
    } else if (code) line.addCode(text);
    else line.add(text);
    if (trimmed > leading) line.gap(" ");
  }

  #escaped(text: string): string {
    const escaped = this.#target === undefined ? escapeProse(text) : escapeText(text);
    if (!escaped.includes("$") || !(this.#hasFormula || LIKE_FORMULA.test(escaped))) return escaped;
    return escaped.replace(/<http\S*?>|\$/g, (part) => (part === "$" ? "\\$" : part));
  }

  #setEmphasis(emphasis: Emphasis): void {
    if (this.#emphasis !== "") this.#line.delimit(this.#emphasis);
    if (emphasis !== "") this.#line.delimit(emphasis);
    this.#emphasis = emphasis;
    this.#isEmphasisInLink = this.#link !== undefined;
  }

  #endLink(): void {
    if (this.#isEmphasisInLink) this.#setEmphasis("");
    if (this.#target !== undefined) {
      this.#line.close(`](${this.#target})`);
    }
    this.#link = this.#target = undefined;
  }

  /** Ends the open link, and starts that of a run if it has one. */
  #startLink(run: Run, text: string): void {
    const { code, emphasis, link } = run.style;
    this.#endLink();
    // Emphasis goes around a link only if it covers the whole link.
    let after = link && run.next;
    while (after !== undefined && after.style.link === link && after.style.emphasis === emphasis) after = after.next;
    const isUniform = after === undefined || (after.style.link !== link && after.kind !== "break");
    if (!isUniform || emphasis !== this.#emphasis) this.#setEmphasis(isUniform ? emphasis : "");
    this.#link = link;
    const target = link?.take();
    if (target === undefined) return;
    if (!code && target === text && run.next?.style.link !== link && /^https?:.*[_~*]/.test(text)) return;
    this.#target = target;
    this.#line.needsCare ||= text[0] === "^";
    this.#line.add("[");
  }
}

/** Two code spans cannot touch, so they are joined whatever their emphasis, unless only one is struck out. */
const isJoined = (one: Style, other: Style): boolean =>
  one.code === other.code &&
  one.link === other.link &&
  (one.emphasis === other.emphasis || (one.code && one.emphasis !== "~~" && other.emphasis !== "~~"));
