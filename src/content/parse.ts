import { lazyRequire } from "../util/lazy-require.js";
import { BOUNDARIES, nameAt, names } from "./tags.js";
import { type Document, Element } from "./tree.js";
import { TreeBuilder } from "./tree-builder.js";

const entities = lazyRequire<typeof import("entities/decode")>("entities/decode");

/** Attributes past this number are ignored, because each lookup reads through all that an element has. */
export const MAX_ATTRIBUTES = 128;

const NO_ATTRIBUTES: readonly string[] = [];
/** The text of these elements holds no tags, so it ends at the pattern. */
const TEXT_ENDS = new Map(
  [...names("iframe noembed noframes noscript script style textarea title xmp")].map((name) => [
    name,
    new RegExp(`</${name}[\\t\\n\\f />]`, "gi"),
  ]),
);
const CDATA_END = /]]>/g;
const COMMENT_END = /--!?>/g;

const [DOUBLE_QUOTE, QUOTE, SLASH, EQUALS, GREATER] = [..."\"'/=>"].map((char) => char.charCodeAt(0));
const isSpace = (code: number): boolean => code === 32 || code === 10 || code === 9 || code === 12;
const isLetter = (code: number): boolean => (code | 32) >= 97 && (code | 32) <= 122;

interface Builder extends Pick<TreeBuilder, "root" | "inForeignContent" | "text" | "open" | "close"> {
  readonly isScripted?: boolean;
}

/**
 * Splits HTML into tags and text as the standard does, and passes them to the tree builder. It jumps over text and
 * quoted values, and so takes two thirds of the time of a tokenizer that steps through each character.
 */
class Tokenizer {
  readonly builder: Builder;
  baseHref: string | undefined;
  language: string | undefined;
  hasTemplates = false;
  readonly #html: string;
  #at = 0;
  #selfClosing = false;

  constructor(html: string, builder: Builder) {
    this.#html = html.includes("\r") ? html.replace(/\r\n?/g, "\n") : html;
    this.builder = builder;
  }

  run(): void {
    const html = this.#html;
    for (let from = 0; this.#at < html.length; ) {
      const start = html.indexOf("<", Math.max(from, this.#at));
      if (start < 0 || start === html.length - 1) break;
      const next = html.charCodeAt(start + 1);
      from = start + 1;
      if (!isLetter(next) && next !== SLASH && html[from] !== "!" && html[from] !== "?") continue;
      this.#text(start, true);
      if (isLetter(next)) this.#startTag(from);
      else if (next === SLASH && isLetter(html.charCodeAt(from + 1))) this.#endTag(from + 1);
      else if (this.builder.inForeignContent && html.startsWith("![CDATA[", from)) this.#cdata(start);
      else this.#comment(start);
    }
    this.#text(html.length, true);
  }

  #text(end: number, hasReferences: boolean): void {
    if (end <= this.#at) return;
    const text = this.#html.slice(this.#at, end);
    this.builder.text(hasReferences && text.includes("&") ? entities().decodeHTML(text) : text);
    this.#at = end;
  }

  #startTag(from: number): void {
    const name = this.#name(from, GREATER);
    const attributes = this.#attributes();
    if (!attributes) return;
    const mayHoldText = !this.builder.inForeignContent && (name !== "noscript" || this.builder.isScripted);
    const textEnd = name.length > 2 && mayHoldText ? TEXT_ENDS.get(name) : undefined;
    const element = this.builder.open(name, attributes, this.#selfClosing);
    if (name === "base") this.baseHref ??= element?.attribute("href");
    if (name === "html") this.language ??= new Element(name, attributes).attribute("lang");
    if (name === "template") this.hasTemplates = true;
    if (textEnd) this.#text(this.#search(textEnd, this.#at), name === "title" || name === "textarea");
  }

  #endTag(from: number): void {
    const name = this.#name(from, GREATER);
    if (this.#attributes()) this.builder.close(name);
  }

  #cdata(start: number): void {
    this.#at = start + "<![CDATA[".length;
    this.#text(this.#search(CDATA_END, this.#at), false);
    this.#at += "]]>".length;
  }

  /** A doctype, a processing instruction, a malformed end tag and the empty `<!-->` end at the first `>`. */
  #comment(start: number): void {
    const html = this.#html;
    const isComment = /^<!--(?!-?>)/.test(html.slice(start, start + 6));
    const end = html.indexOf(">", isComment ? this.#search(COMMENT_END, start + 4) : start);
    this.#at = end < 0 ? html.length : end + 1;
    const boundary = isComment && end - start <= 8 && BOUNDARIES.get(html.slice(start + 4, end - 2));
    if (boundary) this.builder.open(boundary, NO_ATTRIBUTES, true);
  }

  #search(pattern: RegExp, from: number): number {
    pattern.lastIndex = from;
    return pattern.exec(this.#html)?.index ?? this.#html.length;
  }

  /** Reads the name of a tag or of an attribute. `stop` is one more character that ends it. */
  #name(start: number, stop: number): string {
    const html = this.#html;
    let end = start + 1;
    for (; end < html.length; end++) {
      const code = html.charCodeAt(end);
      if (code <= GREATER && (code === GREATER || code === stop || code === SLASH || isSpace(code))) break;
    }
    this.#at = end;
    return nameAt(html, start, end);
  }

  /** Returns the first character that is no space, or -1 at the end of the page. */
  #skipSpaces(): number {
    for (const html = this.#html; this.#at < html.length; this.#at++) {
      const code = html.charCodeAt(this.#at);
      if (!isSpace(code)) return code;
    }
    return -1;
  }

  /** Reads the rest of a tag. It returns undefined if the page ends first. */
  #attributes(): readonly string[] | undefined {
    let attributes: string[] | undefined;
    let slashAt = -1;
    for (let code = this.#skipSpaces(); code !== GREATER; code = this.#skipSpaces()) {
      if (code < 0) return undefined;
      if (code === SLASH) {
        slashAt = this.#at++;
        continue;
      }
      const name = this.#name(this.#at, EQUALS);
      const value = this.#skipSpaces() === EQUALS ? this.#value() : "";
      if (!attributes) attributes = [name, value];
      else if (attributes.length < 2 * MAX_ATTRIBUTES) attributes.push(name, value);
    }
    this.#selfClosing = slashAt === this.#at++ - 1;
    return attributes ?? NO_ATTRIBUTES;
  }

  #value(): string {
    const html = this.#html;
    this.#at++;
    const first = this.#skipSpaces();
    const isQuoted = first === DOUBLE_QUOTE || first === QUOTE;
    const start = isQuoted ? this.#at + 1 : this.#at;
    let end = isQuoted ? html.indexOf(first === QUOTE ? "'" : '"', start) : start;
    if (end < 0) end = html.length;
    while (!isQuoted && end < html.length && html.charCodeAt(end) !== GREATER && !isSpace(html.charCodeAt(end))) end++;
    this.#at = isQuoted ? end + 1 : end;
    const value = html.slice(start, end);
    return value.includes("&") ? entities().decodeHTMLAttribute(value) : value;
  }
}

/** Parses a page in linear time. */
export function parseHtml(html: string, builder: Builder = new TreeBuilder()): Document {
  const tokenizer = new Tokenizer(html, builder);
  tokenizer.run();
  const { baseHref, language, hasTemplates } = tokenizer;
  return { root: builder.root, baseHref, language, hasTemplates };
}
