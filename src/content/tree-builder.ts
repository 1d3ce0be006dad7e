import { BLOCK, names, VOID } from "./tags.js";
import { Element, MAX_DEPTH } from "./tree.js";

/** After this many elements a page's tags are ignored and only its text is kept, which bounds the memory of its tree. */
export const MAX_ELEMENTS = 750_000;

const HEADINGS = names("h1 h2 h3 h4 h5 h6");
const TABLE = names("table");
const CELL_SCOPE = names("table td th caption object template");
const PARAGRAPH_SCOPE = names("button noscript object template foreignobject");
const FORMATTING = names("b big em font i small span strong u");
const ITEM_SCOPE = names("ul ol menu dir dl table td th blockquote section article aside nav details template");
const TABLE_PARTS = names("table caption colgroup thead tbody tfoot tr td th");
const SECTIONS = names("caption colgroup thead tbody tfoot");
const CELLS = names("td th");
const DEFINITIONS = names("dt dd");

/** A start tag closes the nearest open element in `closes`, unless one in `scope` is nearer. */
interface ImpliedEnd {
  readonly closes: ReadonlySet<string>;
  readonly scope: ReadonlySet<string>;
}
const CELL_END = { closes: CELLS, scope: TABLE };
const ROW_END = { closes: names("tr"), scope: TABLE };
const SECTION_ENDS = [CELL_END, ROW_END, { closes: SECTIONS, scope: TABLE }];
const IMPLIED_ENDS = new Map<string, readonly ImpliedEnd[]>([
  ["a", [{ closes: names("a"), scope: CELL_SCOPE }]],
  ["button", [{ closes: names("button"), scope: CELL_SCOPE }]],
  ["option", [{ closes: names("option"), scope: names("select") }]],
  ["li", [{ closes: names("li"), scope: ITEM_SCOPE }]],
  ["dt", [{ closes: DEFINITIONS, scope: ITEM_SCOPE }]],
  ["dd", [{ closes: DEFINITIONS, scope: ITEM_SCOPE }]],
  ["td", [CELL_END]],
  ["th", [CELL_END]],
  ["tr", [CELL_END, ROW_END]],
  ["thead", SECTION_ENDS],
  ["tbody", SECTION_ENDS],
  ["tfoot", SECTION_ENDS],
]);

/** What the builder knows about one tag name. One lookup then serves every rule. */
interface Tag {
  readonly name: string;
  readonly isBlock: boolean;
  readonly isVoid: boolean;
  readonly impliedEnds: readonly ImpliedEnd[] | undefined;
  /** The positions in the stack at which an element of this name is open. */
  readonly openAt: number[];
}

/**
 * Builds a tree from tags and text, at a constant cost for each. It follows the HTML standard in the end tags that a page
 * may omit. It does not move or clone misnested elements, and it merges `<html>`, `<head>` and `<body>` into the root.
 */
export class TreeBuilder {
  readonly root = new Element("body");
  readonly #stack: Element[] = [this.root];
  readonly #stackTags: Tag[] = [];
  readonly #tags = new Map<string, Tag>();
  readonly #paragraph = this.#tag("p");
  readonly #svg = this.#tag("svg");
  readonly #math = this.#tag("math");
  #current = this.root;
  #elements = 0;

  get inForeignContent(): boolean {
    return this.#svg.openAt.length > 0 || this.#math.openAt.length > 0;
  }

  text(text: string): void {
    this.#current.append(text);
  }

  /** Returns the new element, unless the tag is ignored. */
  open(name: string, attributes: readonly string[], selfClosing: boolean): Element | undefined {
    if (name === "html" || name === "head" || name === "body") return undefined;
    if (++this.#elements > MAX_ELEMENTS && name !== "script" && name !== "style") {
      if (BLOCK.has(name) || name === "br") this.text("\n");
      return undefined;
    }
    const tag = this.#tag(name);
    if (tag.isBlock) this.#beforeBlock(name);
    if (tag.impliedEnds) for (const { closes, scope } of tag.impliedEnds) this.#closeAny(closes, scope);
    if (this.#stack.length >= MAX_DEPTH) this.#popTo(MAX_DEPTH - 1);
    const element = new Element(tag.name, attributes, tag.isBlock);
    this.#current.append(element);
    if (tag.isVoid || (selfClosing && (this.inForeignContent || tag === this.#svg || tag === this.#math)))
      return element;
    tag.openAt.push(this.#stack.length);
    this.#stackTags.push(tag);
    this.#stack.push(element);
    this.#current = element;
    return element;
  }

  close(name: string): void {
    if (name === this.#current.name && this.#current !== this.root) this.#popTo(this.#stack.length - 1);
    else if (HEADINGS.has(name)) this.#closeAny(HEADINGS, CELL_SCOPE);
    else if (name === "br") this.open(name, [], false);
    else {
      const position = this.#position(name);
      if (position === 0) {
        if (name === "p") this.#emptyParagraph();
      } else if (position >= this.#nearest(TABLE_PARTS.has(name) ? TABLE : CELL_SCOPE)) this.#closeAt(position);
    }
  }

  #emptyParagraph(): void {
    this.open("p", [], false);
    if (this.#current.name === "p") this.close("p");
  }

  /** The end tag of an inline element does not close the blocks that were opened inside it. */
  #closeAt(position: number): void {
    const { isBlock, name } = this.#stack[position];
    const isFormatting = !isBlock && FORMATTING.has(name);
    if (isFormatting && this.#current.isBlock && this.#current.name !== "p") return;
    this.#popTo(position);
  }

  #beforeBlock(name: string): void {
    // An HTML block ends an `<svg>` that was never closed, which would otherwise hide the rest of the page.
    const svg = this.#svg.openAt.at(-1);
    if (svg !== undefined && this.#position("foreignobject") < svg) this.#popTo(svg);
    const paragraph = this.#paragraph.openAt.at(-1);
    if (paragraph !== undefined && paragraph > this.#nearest(PARAGRAPH_SCOPE)) this.#popTo(paragraph);
    if (HEADINGS.has(name) && HEADINGS.has(this.#current.name)) this.#popTo(this.#stack.length - 1);
  }

  #closeAny(closes: ReadonlySet<string>, scope: ReadonlySet<string>): void {
    const position = this.#nearest(closes);
    if (position > 0 && position > this.#nearest(scope)) this.#popTo(position);
  }

  /** Returns the position of the innermost open element with this name, or 0. */
  #position(name: string): number {
    return this.#tags.get(name)?.openAt.at(-1) ?? 0;
  }

  #nearest(among: ReadonlySet<string>): number {
    let nearest = 0;
    for (const name of among) nearest = Math.max(nearest, this.#position(name));
    return nearest;
  }

  #popTo(length: number): void {
    while (this.#stack.length > length) {
      this.#stack.pop();
      this.#stackTags.pop()?.openAt.pop();
    }
    this.#current = this.#stack[length - 1];
  }

  #tag(name: string): Tag {
    let tag = this.#tags.get(name);
    if (!tag) {
      tag = { name, isBlock: BLOCK.has(name), isVoid: VOID.has(name), impliedEnds: IMPLIED_ENDS.get(name), openAt: [] };
      this.#tags.set(name, tag);
    }
    return tag;
  }
}
