import { BOUNDARIES, names, VOID } from "./tags.js";
import { Element, MAX_DEPTH } from "./tree.js";
import { MAX_ELEMENTS } from "./tree-builder.js";

/** The page needs one of the standard's repairs, which move or clone elements, or it is too large. */
export class NeedsRepairError extends Error {}

const HEAD = names("base basefont bgsound link meta noframes noscript script style template title");
const HEADINGS = names("h1 h2 h3 h4 h5 h6");
const BLOCKS = `address article aside blockquote center dd details dir div dl dt fieldset figcaption figure footer form h1 h2 h3
  h4 h5 h6 header hgroup li listing main menu nav ol p pre section summary ul`;
const CLOSES_PARAGRAPH = names(`${BLOCKS} dialog hr search table xmp`);
const SCOPES = "applet body caption marquee object table td template th";
const SCOPE = names(SCOPES);
const BUTTON_SCOPE = names(`${SCOPES} button`);
const LIST_SCOPE = names(`${SCOPES} ol ul`);
const TABLE_SCOPE = names("table template");
const SPECIAL = names(`${BLOCKS} ${SCOPES} button select`);
const ITEM_SCOPE = new Set([...SPECIAL].filter((name) => name !== "address" && name !== "div" && name !== "p"));
/** A browser reopens these after another tag has closed them, or in the case of a form still counts it as open. */
const REOPENED = names("a b big code em font form i nobr s small strike strong tt u");
/** The parents that each part of a table may have. The first of them is implied. */
const TABLE_PARENTS = new Map(
  Object.entries({
    caption: "table",
    colgroup: "table",
    thead: "table",
    tbody: "table",
    tfoot: "table",
    col: "colgroup",
  })
    .concat(Object.entries({ tr: "tbody thead tfoot", td: "tr", th: "tr" }))
    .map(([name, parents]) => [name, parents.split(" ")]),
);
const HOLDS_NO_CONTENT = names("table tbody thead tfoot tr colgroup");
const UNSUPPORTED = names("frame frameset image nobr plaintext rb rtc");
/** In SVG and MathML, these hold HTML. */
const INTEGRATION_POINTS = names("annotation-xml desc foreignobject mi mn mo ms mtext title");
const ENDS_FOREIGN_CONTENT =
  names(`b big blockquote body br center code dd div dl dt em embed font h1 h2 h3 h4 h5 h6 head hr
  i img li listing menu meta nobr ol p pre ruby s small span strike strong sub sup table tt u ul var`);
const MARKERS = new Set(BOUNDARIES.values());

function giveUp(): never {
  throw new NeedsRepairError();
}

/**
 * Builds the tree that a browser builds, with the tags that a page may omit, apart from white space around the head.
 * It gives up on misnested tags. Few pages have those, and it is several times as fast as parse5, which repairs them.
 */
export class ExactBuilder {
  readonly root = new Element("#document");
  /** Scripts are on, so `<noscript>` holds text. */
  readonly isScripted = true;
  readonly #html = new Element("html");
  readonly #head = new Element("head");
  readonly #body = new Element("body");
  readonly #stack: Element[] = [];
  readonly #isStandardsMode: boolean;
  #current = this.#head;
  #headState: "before" | "open" | "closed" = "before";
  /** The position in the stack of the open `<svg>` or `<math>`, or -1. */
  #foreignAt = -1;
  #elements = 0;

  constructor(html: string) {
    if (html.includes("\0")) giveUp();
    this.#isStandardsMode = /^\s*<!doctype html>/i.test(html);
    this.root.append(this.#html.adopt([this.#head, this.#body]));
  }

  get inForeignContent(): boolean {
    return this.#foreignAt >= 0;
  }

  text(text: string): void {
    const { name } = this.#current;
    if (this.#current === this.#head) {
      if (!/[^\t\n\f\r ]/.test(text)) return;
      this.#push(this.#body);
    } else if (HOLDS_NO_CONTENT.has(name) && /[^\t\n\f\r ]/.test(text)) giveUp();
    // After `<!--<script`, the next end tag does not end a script.
    else if (name === "script" && text.includes("<!--") && /<script/i.test(text)) giveUp();
    this.#current.append(text);
  }

  open(name: string, attributes: readonly string[], selfClosing: boolean): Element | undefined {
    if (MARKERS.has(name)) return undefined;
    if (++this.#elements > MAX_ELEMENTS) giveUp();
    if (this.inForeignContent) {
      if (ENDS_FOREIGN_CONTENT.has(name) || INTEGRATION_POINTS.has(this.#current.name)) giveUp();
    } else if (name === "html" || name === "head" || name === "body") return this.#merge(name, attributes);
    else this.#makeRoomFor(name);
    const isForeign = this.inForeignContent || name === "svg" || name === "math";
    const element = new Element(name, isForeign ? attributes.map(withoutNamespace) : attributes);
    this.#current.append(element);
    if (isForeign ? selfClosing : VOID.has(name)) return element;
    if (isForeign && !this.inForeignContent) this.#foreignAt = this.#stack.length;
    this.#push(element);
    return element;
  }

  close(name: string): void {
    const stack = this.#stack;
    if (this.#current === this.#head) {
      if (name === "head") this.#headState = "closed";
      else if (name === "body" || name === "html") this.#push(this.#body);
      else if (name === "br") giveUp();
    } else if (name === this.#current.name && name !== "body") this.#popTo(stack.length - 1);
    else if (this.inForeignContent || this.#isInSelect() || this.#current.name === "colgroup") giveUp();
    else if (name === "br" || name === "template" || name === "form" || HEADINGS.has(name)) giveUp();
    else if (name === "p") {
      if (this.#closeInScope("p", BUTTON_SCOPE)) return;
      if (this.#current.name === "template") giveUp();
      this.open("p", [], false);
      this.close("p");
    } else if (name === "table" || TABLE_PARENTS.has(name)) this.#closeInScope(name, TABLE_SCOPE);
    else if (name === "li") this.#closeInScope(name, LIST_SCOPE);
    else if (name === "body" || name === "html") return;
    else if (SPECIAL.has(name) || CLOSES_PARAGRAPH.has(name)) this.#closeInScope(name, SCOPE);
    else if (!this.#closeInScope(name, SPECIAL) && REOPENED.has(name) && this.#position(name) >= 0) giveUp();
  }

  /** These three elements always exist, and their tags only add attributes. */
  #merge(name: "html" | "head" | "body", attributes: readonly string[]): undefined {
    const inHead = this.#current === this.#head;
    if (!inHead && (this.#current !== this.#body || name === "head")) giveUp();
    if (name === "head" && this.#headState !== "before") return;
    if (name === "head") this.#headState = "open";
    if (name === "body" && inHead) this.#push(this.#body);
    const element = name === "html" ? this.#html : name === "head" ? this.#head : this.#body;
    if (element.attributes.length > 0 && attributes.length > 0) giveUp();
    if (attributes.length > 0) element.attributes = attributes;
  }

  /** Closes and opens the elements that a start tag implies. */
  #makeRoomFor(name: string): void {
    if (this.#current === this.#head) {
      if (!HEAD.has(name) || (name === "noscript" && this.#headState === "closed")) this.#push(this.#body);
      else if (this.#headState === "before") this.#headState = "open";
    }
    const parent = this.#current.name;
    if (UNSUPPORTED.has(name) || ((name === "rt" || name === "rp") && parent !== "ruby")) giveUp();
    if (name === "option" || name === "optgroup") {
      if (parent === "option") this.close(parent);
      if (name === "optgroup" && this.#current.name === name) giveUp();
    } else if (this.#isInSelect()) giveUp();
    if (TABLE_PARENTS.has(name)) this.#makeRoomInTable(name);
    else if (HOLDS_NO_CONTENT.has(parent) && (parent === "colgroup" || (name !== "script" && name !== "style")))
      giveUp();
    if ((name === "a" || name === "button" || name === "form") && this.#position(name) >= 0) giveUp();
    if (!CLOSES_PARAGRAPH.has(name)) return;
    if (name === "li") this.#closeInScope(name, ITEM_SCOPE);
    if (name === "dd" || name === "dt") this.#closeInScope("dd", ITEM_SCOPE) || this.#closeInScope("dt", ITEM_SCOPE);
    if (this.#closeInScope("p", BUTTON_SCOPE) && name === "table" && !this.#isStandardsMode) giveUp();
    if (HEADINGS.has(name) && HEADINGS.has(this.#current.name)) giveUp();
  }

  #makeRoomInTable(name: string): void {
    const parents = TABLE_PARENTS.get(name) as string[];
    if (this.#position("table", TABLE_SCOPE) < 0) giveUp();
    const at = Math.max(...parents.map((parent) => this.#position(parent, TABLE_SCOPE)));
    if (at >= 0) this.#closeAbove(at);
    else this.open(parents[0], [], false);
  }

  #isInSelect(): boolean {
    const { name } = this.#current;
    return name === "select" || ((name === "option" || name === "optgroup") && this.#position("select") >= 0);
  }

  /** The position of the innermost open element of a name, or -1 if one in `scope` is nearer. */
  #position(name: string, scope?: ReadonlySet<string>): number {
    for (let at = this.#stack.length - 1; at >= 0; at--) {
      const open = this.#stack[at].name;
      if (open === name) return at;
      if (scope?.has(open)) break;
    }
    return -1;
  }

  #closeInScope(name: string, scope: ReadonlySet<string>): boolean {
    const at = this.#position(name, scope);
    if (at < 0) return false;
    this.#closeAbove(at);
    this.#popTo(at);
    return true;
  }

  #closeAbove(position: number): void {
    for (let at = position + 1; at < this.#stack.length; at++) if (REOPENED.has(this.#stack[at].name)) giveUp();
    this.#popTo(position + 1);
  }

  #push(element: Element): void {
    if (this.#stack.push(element) >= MAX_DEPTH - 2) giveUp();
    this.#current = element;
  }

  #popTo(length: number): void {
    // A selector does not see into a template, unless that is a shadow root.
    const closed = this.#stack[length];
    if (closed?.name === "template" && !this.inForeignContent && closed.attribute("shadowrootmode") === undefined)
      closed.children = [];
    while (this.#stack.length > length) this.#stack.pop();
    if (length <= this.#foreignAt) this.#foreignAt = -1;
    this.#current = this.#stack[length - 1] ?? this.#head;
  }

  /** Ends the elements that are still open. */
  end(): void {
    if (this.#position("template") >= 0) giveUp();
  }
}

/** The name of `xlink:href` is `href`. */
const withoutNamespace = (text: string, at: number): string =>
  at % 2 === 0 ? text.replace(/^(?:xlink:|xml:(?=lang$|space$)|xmlns:(?=xlink$))/, "") : text;
