// Splits HTML into tags and text. This is the hot path of content: it reads character codes from a typed array, which takes
// a fraction of the time of `charCodeAt`, and it makes no string for a tag that it has seen before.

import { endianness } from "node:os";
import { lazyRequire } from "../../util/lazy-require.js";
import { hintsOf } from "../hints.js";
import { intern, Trait } from "../tags.js";
import { arrayOf, Element, NO_ATTRIBUTES } from "../tree.js";
import { MAX_CACHED_LENGTH, mix, SourceCache } from "./source-cache.js";
import type { TreeBuilder } from "./tree-builder.js";

const entities = lazyRequire<typeof import("entities/decode")>("entities/decode");

/** Attributes past this number are ignored, because each lookup reads through all that an element has. */
const MAX_ATTRIBUTES = 128;
/** A longer page gets an array of its own, which is not kept. */
const MAX_SHARED_LENGTH = 1 << 20;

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

/** It has the arrays that all pages share, and the position in the current one. */
class Tokenizer {
  readonly #shared = new Uint16Array(MAX_SHARED_LENGTH);
  readonly #tags = new SourceCache<Element>();
  /** Names, and texts with character references. */
  readonly #names = new SourceCache<string>();
  readonly #texts = new SourceCache<string>();
  #html = "";
  #codes = this.#shared;
  #hasNul = false;
  #at = 0;

  run(source: string, builder: TreeBuilder): void {
    const html = source.includes("\r") ? source.replace(/\r\n?/g, "\n") : source;
    const { length } = html;
    const codes = length + 2 <= MAX_SHARED_LENGTH ? this.#shared : new Uint16Array(length + 2);
    const bytes = Buffer.from(codes.buffer, 0, 2 * length);
    bytes.write(html, "utf16le");
    if (endianness() === "BE") bytes.swap16();
    // These end every loop over the codes.
    codes[length] = LESS;
    codes[length + 1] = GREATER;
    this.#html = html;
    this.#codes = codes;
    this.#hasNul = html.includes("\0");
    for (this.#at = 0; this.#at < length; ) this.#next(codes, length, builder);
    this.#html = "";
    this.#codes = this.#shared;
  }

  /** Reads a text, and the markup after it. */
  #next(codes: Uint16Array, length: number, builder: TreeBuilder): void {
    const from = this.#at;
    let start = from;
    let hasReferences = false;
    for (; ; start++) {
      const code = codes[start];
      if (code === AMPERSAND) hasReferences = true;
      else if (code === LESS && (start === length || startsMarkup(codes[start + 1], start + 2 < length))) break;
    }
    if (start > from) {
      const text = hasReferences ? this.#decoded(from, start) : this.#html.slice(from, start);
      if (this.#hasNul) builder.textWithNul(text);
      else builder.text(text);
    }
    const isEnd = codes[start + 1] === SLASH;
    if (start === length) this.#at = length;
    else if (!isLetter(codes[isEnd ? start + 2 : start + 1])) this.#declaration(start, builder);
    else {
      const tag = this.#tag(codes, start, isEnd);
      if (tag === undefined) return;
      if (isEnd) builder.close(tag);
      else if (builder.open(tag) && (tag.is(Trait.rawText | Trait.preformatted) || tag.name === "plaintext"))
        this.#content(tag, builder);
    }
  }

  #decoded(start: number, end: number): string {
    if (end - start > MAX_CACHED_LENGTH) return entities().decodeHTML(this.#html.slice(start, end));
    const codes = this.#codes;
    let hash = 0;
    for (let at = start; at < end; at++) hash = mix(hash, codes[at]);
    let text = this.#texts.get(codes, start, end, hash);
    if (text !== undefined) return text;
    text = entities().decodeHTML(this.#html.slice(start, end));
    // An interned string is a copy. A slice would keep its whole page in memory.
    if (this.#texts.isRepeated(hash)) this.#texts.set(codes, start, end, hash, intern(text));
    return text;
  }

  /** Returns a tag as an element that the builder copies, or undefined if the page ends within it. */
  #tag(codes: Uint16Array, start: number, isEnd: boolean): Element | undefined {
    let hash = 0;
    let end = start + 1;
    for (let code = codes[end]; code !== GREATER; code = codes[++end]) hash = mix(hash, code);
    const fits = end - start <= MAX_CACHED_LENGTH && end < this.#html.length;
    const known = fits ? this.#tags.get(codes, start, end, hash) : undefined;
    this.#at = end + 1;
    if (known !== undefined) return known;
    const tag = this.#newTag(isEnd ? start + 2 : start + 1);
    // A quoted value may hold a `>`, and then the tag is longer than what was hashed.
    if (tag !== undefined && fits && this.#at === end + 1 && this.#tags.isRepeated(hash)) {
      const attributes = tag.attributes as string[];
      for (let at = 1; at < attributes.length; at += 2) attributes[at] = intern(attributes[at]);
      this.#tags.set(codes, start, end, hash, tag);
    }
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
    return tag;
  }

  /** Reads the name of a tag or of an attribute, in lower case and interned. `stop` is one more character that ends it. */
  #name(start: number, stop: number): string {
    const codes = this.#codes;
    let hash = codes[start];
    let end = start + 1;
    for (let code = codes[end]; ; code = codes[++end]) {
      if (code <= GREATER && (code === GREATER || code === stop || code === SLASH || isSpace(code))) break;
      hash = mix(hash, code);
    }
    this.#at = end;
    const fits = end - start <= MAX_CACHED_LENGTH && end < this.#html.length;
    let name = fits ? this.#names.get(codes, start, end, hash) : undefined;
    if (name !== undefined) return name;
    name = intern(this.#slice(start, end).replace(/[A-Z]+/g, (letters) => letters.toLowerCase()));
    if (fits) this.#names.set(codes, start, end, hash, name);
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
    let end = start;
    let hasReferences = false;
    for (; end < length; end++) {
      const code = codes[end];
      if (isQuoted ? code === first : code === GREATER || isSpace(code)) break;
      if (code === AMPERSAND) hasReferences = true;
    }
    this.#at = isQuoted ? end + 1 : end;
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
    if (end < this.#html.length) this.#tag(this.#codes, end, true);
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
    if (builder.inForeignContent && html.startsWith("<![CDATA[", start)) {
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

function hasKey(attributes: readonly string[], key: string): boolean {
  for (let index = 0; index < attributes.length; index += 2) if (attributes[index] === key) return true;
  return false;
}

let tokenizer: Tokenizer | undefined;

export function tokenize(html: string, builder: TreeBuilder): void {
  tokenizer ??= new Tokenizer();
  tokenizer.run(html, builder);
}
