// Splits HTML into tags and text. This is the hot path of content, and it makes no string for a tag that it has seen before.

import { lazyRequire } from "../../util/lazy-require.js";
import { detached } from "../../util/text.js";
import { Hint, hintsOf } from "../hints.js";
import { intern, Trait } from "../tags.js";
import { anchorOf, arrayOf, Element, NO_ATTRIBUTES } from "../tree.js";
import { codeAt } from "../white-space.js";
import { FOREIGN } from "./open-elements.js";
import { Source } from "./source.js";
import type { TreeBuilder } from "./tree-builder.js";

const entities = lazyRequire<typeof import("entities/decode")>("entities/decode");

/** Attributes past this number are ignored, because each lookup reads through all that an element has. */
const MAX_ATTRIBUTES = 128;
/** WebAssembly memory never shrinks, so after a longer page the tokenizer is not reused. */
const MAX_KEPT_LENGTH = 8_000_000;

/** The kinds of source whose meaning is kept. */
const [TAG, NAME, TEXT] = [1, 2, 3];

const NUL = 0;
const NEWLINE = 10;
const RETURN = 13;
const DOUBLE_QUOTE = 34;
const AMPERSAND = 38;
const QUOTE = 39;
const SLASH = 47;
const LESS = 60;
const EQUALS = 61;
const GREATER = 62;
const isSpace = (code: number): boolean => code === 32 || code === 10 || code === 9 || code === 12;
const isLetter = (code: number): boolean => (code | 32) >= 97 && (code | 32) <= 122;

const CDATA_END = /]]>/g;
const COMMENT_END = /--!?>/g;
const SCRIPT_MARKS = /<!(?=--)|-->|<\/?script[\t\n\f />]/gi;
const textEnds = new Map<string, RegExp>();
/** The comments with which React marks a streamed part are kept as empty elements of these names. */
const BOUNDARIES = new Map([
  ...["$", "$?", "$!", "$~"].map((comment) => [comment, "#boundary"] as const),
  ["/$", "#boundary-end"],
]);

/** The `<html>` tag starts within this many characters. */
const MAX_PROLOG_LENGTH = 1000;
const EMPTY_RAW_TEXT = /<(?:iframe|script|style|textarea|title)\b[^<>]*\/>(?!\s*<\/(?:iframe|script))/;

/**
 * In XHTML any element may close itself, and HTML would read all that follows `<script/>` as a script. A page is read so if
 * it has the namespace of XHTML, and either starts as XML does or has such a tag.
 */
function isXhtml(html: string): boolean {
  const prolog = html.slice(0, MAX_PROLOG_LENGTH);
  return prolog.includes("www.w3.org/1999/xhtml") && (prolog.startsWith("<?xml") || EMPTY_RAW_TEXT.test(html));
}

/** It serves one page after another. */
class Tokenizer {
  readonly #source = new Source();
  /** The meaning of each slot. The strings are names, and texts with character references. */
  readonly #tags = new Array<Element | undefined>(this.#source.slots).fill(undefined);
  readonly #strings = new Array<string>(this.#source.slots).fill("");
  #html = "";
  #codes = this.#source.load("");
  #hasNul = false;
  #isXml = false;
  #at = 0;

  run(html: string, builder: TreeBuilder): void {
    const { length } = html;
    const codes = this.#source.load(html);
    const isPlain = this.#source.search(0, NUL, RETURN) >= length;
    if (!isPlain && html.includes("\r")) {
      this.run(html.replace(/\r\n?/g, "\n"), builder);
      return;
    }
    this.#html = html;
    this.#codes = codes;
    this.#hasNul = !isPlain;
    this.#isXml = isXhtml(html);
    for (this.#at = 0; this.#at < length; ) this.#next(codes, length, builder);
    this.#html = "";
  }

  /** Reads a text, and the markup after it. */
  #next(codes: Uint16Array, length: number, builder: TreeBuilder): void {
    const from = this.#at;
    // Half of all texts are the line break between two tags.
    const isBreak = codes[from] === NEWLINE;
    let start = isBreak ? from + 1 : from;
    let hasReferences = false;
    for (; ; start++) {
      if (codes[start] !== LESS) start = this.#source.search(start, LESS, AMPERSAND);
      if (codes[start] === AMPERSAND) hasReferences = true;
      else if (start === length || startsMarkup(codes[start + 1], start + 2 < length)) break;
    }
    if (isBreak && start === from + 1 && !this.#hasNul) builder.text("\n");
    else if (start > from) {
      const text = hasReferences ? this.#decoded(from, start) : this.#html.slice(from, start);
      if (this.#hasNul) builder.textWithNul(text);
      else builder.text(text);
    }
    const isEnd = codes[start + 1] === SLASH;
    if (start === length) this.#at = length;
    else if (!isLetter(codes[isEnd ? start + 2 : start + 1])) this.#declaration(start, builder);
    else {
      const tag = (isEnd ? this.#endOf(builder.current, start) : undefined) ?? this.#tag(start, isEnd);
      if (tag === undefined) return;
      if (isEnd) builder.close(tag);
      else if (!builder.open(tag)) return;
      else if (this.#isXml && tag.is(Trait.selfClosing)) {
        if (!tag.is(Trait.void | Trait.rawText)) builder.close(tag);
      } else if (tag.is(Trait.rawText | Trait.preformatted) || tag.name === "plaintext") this.#content(tag, builder);
    }
  }

  /** The slots at or above `slots` have just been taken, and need their meaning. */
  #isKnown(slot: number): boolean {
    return slot >= 0 && slot < this.#source.slots;
  }

  #decoded(start: number, end: number): string {
    const slot = this.#source.find(TEXT, start, end);
    if (this.#isKnown(slot)) return this.#strings[slot];
    const text = entities().decodeHTML(this.#html.slice(start, end));
    if (slot >= 0) this.#strings[slot - this.#source.slots] = detached(text);
    return text;
  }

  /** Most end tags are plainly that of the innermost element, which can then stand for the tag. */
  #endOf(element: Element, start: number): Element | undefined {
    const { name } = element;
    const end = start + 2 + name.length;
    if (end >= this.#html.length || this.#codes[end] !== GREATER || element.is(FOREIGN)) return undefined;
    for (let at = 0; at < name.length; at++) if (this.#codes[start + 2 + at] !== codeAt(name, at)) return undefined;
    this.#at = end + 1;
    return element;
  }

  /** Returns a tag as an element that the builder copies, or undefined if the page ends within it. */
  #tag(start: number, isEnd: boolean): Element | undefined {
    const source = this.#source;
    const end = source.search(start, GREATER, GREATER);
    const slot = end < this.#html.length ? source.find(TAG, start, end) : -1;
    const known = this.#isKnown(slot) ? this.#tags[slot] : undefined;
    this.#at = end + 1;
    if (known !== undefined) return known;
    const tag = this.#newTag(isEnd ? start + 2 : start + 1);
    // A quoted value may hold a `>`, and then the tag is longer than what the slot has.
    if (slot >= source.slots) this.#tags[slot - source.slots] = tag && this.#at === end + 1 ? detach(tag) : undefined;
    return tag;
  }

  #newTag(start: number): Element | undefined {
    const name = this.#name(start, GREATER);
    let attributes: string[] | undefined;
    let slashAt = -1;
    for (let code = this.#skipSpaces(); code !== GREATER; code = this.#skipSpaces()) {
      if (code === SLASH) {
        slashAt = this.#at++;
        continue;
      }
      const key = this.#name(this.#at, EQUALS);
      const value = this.#skipSpaces() === EQUALS ? this.#value() : "";
      if (attributes === undefined) attributes = arrayOf(key, value);
      else if (attributes.length === 2 * MAX_ATTRIBUTES || hasKey(attributes, key)) continue;
      else if (attributes.length === 2) attributes = arrayOf(attributes[0], attributes[1], key, value);
      else attributes.push(key, value);
    }
    if (this.#at >= this.#html.length) return undefined;
    const tag = new Element(name, attributes ?? NO_ATTRIBUTES);
    if (slashAt === this.#at++ - 1) tag.traits |= Trait.selfClosing;
    if (attributes !== undefined) tag.hints = hintsOf(tag);
    if (tag.has(Hint.boxes) || anchorOf(tag) !== undefined) tag.traits |= Trait.assembled;
    return tag;
  }

  /** Reads the name of a tag or of an attribute, in lower case and interned. `stop` is one more character that ends it. */
  #name(start: number, stop: number): string {
    const codes = this.#codes;
    let end = start + 1;
    for (let code = codes[end]; ; code = codes[++end]) {
      if (code <= GREATER && (code === GREATER || code === stop || code === SLASH || isSpace(code))) break;
    }
    this.#at = end;
    const slot = end < this.#html.length ? this.#source.find(NAME, start, end) : -1;
    if (this.#isKnown(slot)) return this.#strings[slot];
    const name = intern(this.#slice(start, end).replace(/[A-Z]+/g, (letters) => letters.toLowerCase()));
    if (slot >= 0) this.#strings[slot - this.#source.slots] = name;
    return name;
  }

  #skipSpaces(): number {
    while (isSpace(this.#codes[this.#at])) this.#at++;
    return this.#codes[this.#at];
  }

  #value(): string {
    const codes = this.#codes;
    const { length } = this.#html;
    this.#at++;
    const first = this.#skipSpaces();
    const isQuoted = first === DOUBLE_QUOTE || first === QUOTE;
    const start = isQuoted ? this.#at + 1 : this.#at;
    let end = isQuoted ? this.#source.search(start, first, AMPERSAND) : start;
    let hasReferences = false;
    for (; end < length; end++) {
      const code = codes[end];
      if (isQuoted ? code === first : code === GREATER || isSpace(code)) break;
      if (code === AMPERSAND) hasReferences = true;
    }
    this.#at = Math.min(isQuoted ? end + 1 : end, length);
    const value = this.#slice(start, end);
    return hasReferences ? entities().decodeHTMLAttribute(value) : value;
  }

  #slice(start: number, end: number): string {
    const text = this.#html.slice(start, end);
    return this.#hasNul ? text.replaceAll("\0", "\ufffd") : text;
  }

  /** Reads what follows the start tag of an HTML element whose content is special. */
  #content({ name, traits }: Element, builder: TreeBuilder): void {
    if (name === "pre" || name === "listing" || name === "textarea") {
      const [lineBreak] = /^(?:\n|&#0*10(?!\d);?|&#x0*a(?![\da-f]);?|&NewLine;|)/i.exec(this.#html.slice(this.#at)) ?? [
        "",
      ];
      this.#at += lineBreak.length;
    }
    if (name === "plaintext" && this.#at < this.#html.length) {
      builder.text(this.#slice(this.#at, this.#html.length));
      this.#at = this.#html.length;
    }
    if ((traits & Trait.rawText) === 0) return;
    const pattern = textEnds.get(name) ?? new RegExp(`</${name}[\\t\\n\\f />]`, "gi");
    textEnds.set(name, pattern);
    const end = name === "script" ? this.#scriptEnd() : this.#search(pattern, this.#at);
    const text = this.#slice(this.#at, end);
    builder.rawText(
      (name === "title" || name === "textarea") && text.includes("&") ? entities().decodeHTML(text) : text,
    );
    this.#at = end;
    if (end < this.#html.length) this.#tag(end, true);
  }

  /** After `<!--` and `<script`, the next end tag does not end a script. */
  #scriptEnd(): number {
    let depth = 0;
    SCRIPT_MARKS.lastIndex = this.#at;
    for (let mark = SCRIPT_MARKS.exec(this.#html); mark; mark = SCRIPT_MARKS.exec(this.#html)) {
      const kind = mark[0][1];
      if (kind === "!") depth ||= 1;
      else if (kind === "-") depth = 0;
      else if (kind !== "/") depth &&= 2;
      else if (depth === 2) depth = 1;
      else return mark.index;
    }
    return this.#html.length;
  }

  /** A doctype, a processing instruction, a malformed end tag and the empty `<!-->` end at the first `>`. */
  #declaration(start: number, builder: TreeBuilder): void {
    const html = this.#html;
    if ((builder.inForeignContent || this.#isXml) && html.startsWith("<![CDATA[", start)) {
      const end = this.#search(CDATA_END, start);
      builder.textWithNul(html.slice(start + "<![CDATA[".length, end));
      this.#at = end + "]]>".length;
      return;
    }
    const opening = html.slice(start, start + 9);
    const isComment = /^<!--(?!-?>)/.test(opening);
    const end = html.indexOf(">", isComment ? this.#search(COMMENT_END, start + 4) : start);
    this.#at = end < 0 ? html.length : end + 1;
    const boundary = isComment && end - start <= 8 && BOUNDARIES.get(html.slice(start + 4, end - 2));
    if (boundary) builder.comment(boundary);
    else if (!isComment && opening.toLowerCase() === "<!doctype") builder.doctype(html.slice(start + 9, this.#at));
  }

  #search(pattern: RegExp, from: number): number {
    pattern.lastIndex = from;
    return pattern.exec(this.#html)?.index ?? this.#html.length;
  }
}

/** Whether a `<` before this character is more than text. */
const startsMarkup = (code: number, hasMore: boolean): boolean =>
  isLetter(code) || (code === SLASH && hasMore) || code === 33 || code === 63;

/** Lets a tag outlive its page. Classes are looked up often, which is fastest when they are interned. */
function detach(tag: Element): Element {
  const attributes = tag.attributes as string[];
  for (let at = 1; at < attributes.length; at += 2)
    attributes[at] = attributes[at - 1] === "class" ? intern(attributes[at]) : detached(attributes[at]);
  return tag;
}

function hasKey(attributes: readonly string[], key: string): boolean {
  for (let index = 0; index < attributes.length; index += 2) if (attributes[index] === key) return true;
  return false;
}

let idle: Tokenizer | undefined;

export function tokenize(html: string, builder: TreeBuilder): void {
  const tokenizer = idle ?? new Tokenizer();
  // If it throws, a slot may be left without its meaning.
  idle = undefined;
  tokenizer.run(html, builder);
  if (html.length <= MAX_KEPT_LENGTH) idle = tokenizer;
}
