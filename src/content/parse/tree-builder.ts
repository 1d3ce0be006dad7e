// The insertion modes of the HTML standard's tree construction. Comments and the doctype are left out of the tree.

import { Trait } from "../tags.js";
import { Element, MAX_DEPTH } from "../tree.js";
import { foreignElement, leavesForeign, takesHtml } from "./foreign.js";
import { FOREIGN, OpenElements } from "./open-elements.js";

/** After this many elements a page's start tags are ignored and only its text is kept, which bounds the memory of its tree. */
const MAX_ELEMENTS = 750_000;
/** Each `<html>` and `<body>` tag may add attributes, up to this many. */
const MAX_MERGED_ATTRIBUTES = 128;

type Mode =
  | "before head"
  | "head"
  | "after head"
  | "body"
  | "table"
  | "caption"
  | "column group"
  | "table body"
  | "row"
  | "cell"
  | "select"
  | "select in table"
  | "template"
  | "frameset";

/** The mode inside each element that has one of its own. */
const MODES = new Map<string, Mode>([
  ["head", "head"],
  ["body", "body"],
  ["frameset", "frameset"],
  ["table", "table"],
  ["caption", "caption"],
  ["colgroup", "column group"],
  ["tbody", "table body"],
  ["thead", "table body"],
  ["tfoot", "table body"],
  ["tr", "row"],
  ["td", "cell"],
  ["th", "cell"],
]);

/** The mode in which each part of a table is inserted. */
const modeAround = (name: string): Mode =>
  name === "td" || name === "th" ? "row" : name === "tr" ? "table body" : name === "col" ? "column group" : "table";

const NOT_SPACE = /[^\t\n\f\r ]/;
/** The doctypes of standards mode, in which a table closes a paragraph. The others are those of HTML 3 and the like. */
const STANDARD_DOCTYPE =
  /^\s*html(?:\s*>|\s+system\s*["'](?!http:\/\/www\.ibm\.com\/data\/dtd\/v11\/)|\s+public\s*["'](?!html["']|-\/W3C\/|[-+]\/\/(?:W3C\/\/DTD (?:HTML (?:3|4\.0 [FT]|4\.01 [FT][^"']*["']\s*>|Exp)|W3)|(?:IETF|W3O|Microsoft|Netscape|SoftQuad|Sun |WebTechs|O'Reilly|Spyglass|SQ|AS|AdvaSoft|Metrius|Silmaril))))/i;

const isHiddenInput = (tag: Element): boolean =>
  tag.name === "input" && tag.attribute("type")?.toLowerCase() === "hidden";

/** It receives each tag as an element, which it copies and never changes. */
export class TreeBuilder {
  readonly root = new Element("#document");
  hasBase = false;
  hasTemplates = false;
  /** The page has more than `MAX_ELEMENTS`. */
  isCut = false;
  readonly #html = new Element("html");
  readonly #head = new Element("head");
  readonly #body = new Element("body");
  readonly #open: OpenElements;
  #mode: Mode = "before head";
  readonly #templateModes = new Map<Element, Mode>();
  #form: Element | undefined = undefined;
  /** The HTML element that the current start tag has inserted. */
  #inserted: Element | undefined = undefined;
  #isAtStart = true;
  #isQuirksMode = true;
  #allowsFrameset = true;
  #elements = 0;

  constructor(pageLength: number) {
    this.root.append(this.#html.adopt([this.#head, this.#body]));
    // Their attributes may come later.
    for (const element of [this.#html, this.#body]) element.traits |= Trait.assembled;
    this.#open = new OpenElements(this.#html, pageLength);
  }

  get current(): Element {
    return this.#open.current;
  }

  get inForeignContent(): boolean {
    return this.#open.current.is(FOREIGN) && !this.#open.current.is(Trait.integrationPoint);
  }

  /** Receives what follows `<!doctype`. */
  doctype(text: string): void {
    if (this.#isAtStart && this.#mode === "before head") this.#isQuirksMode = !STANDARD_DOCTYPE.test(text);
    this.#isAtStart = false;
  }

  /** Adds an empty element that stands for a comment. */
  comment(name: string): void {
    if (this.#open.current !== this.#html && ++this.#elements <= MAX_ELEMENTS)
      this.#open.current.append(new Element(name));
  }

  /** Receives the content of the script or the like that was just opened. */
  rawText(text: string): void {
    if (text !== "") this.#inserted?.append(text);
  }

  /** A NUL is dropped from HTML, but like any other character it ends the head. */
  textWithNul(text: string): void {
    const from = this.#holdsOnlySpace() ? Math.max(text.indexOf("\0"), 0) : 0;
    if (from > 0) this.text(text.slice(0, from));
    if (text[from] === "\0" && this.#holdsOnlySpace()) this.#leaveMode();
    const rest = text.slice(from).replaceAll("\0", this.inForeignContent ? "\ufffd" : "");
    if (rest !== "") this.text(rest);
  }

  text(text: string): void {
    const open = this.#open;
    const mode = this.#mode;
    if (mode !== "body" && mode !== "cell" && !this.inForeignContent) this.#textOutsideBody(text);
    else {
      if (this.#allowsFrameset && NOT_SPACE.test(text)) this.#allowsFrameset = false;
      if (!this.inForeignContent) open.reconstruct();
      open.current.append(text);
    }
  }

  #holdsOnlySpace(): boolean {
    return this.#mode.endsWith("head") || this.#mode === "column group";
  }

  #textOutsideBody(text: string): void {
    const [open, mode] = [this.#open, this.#mode];
    const wordAt = text.search(NOT_SPACE);
    if (mode === "select" || mode === "select in table" || (wordAt < 0 && open.current.is(Trait.tableFrame))) {
      open.current.append(text);
    } else if (this.#holdsOnlySpace()) {
      if (wordAt !== 0 && open.current !== this.#html) open.current.append(wordAt < 0 ? text : text.slice(0, wordAt));
      if (wordAt >= 0 && this.#leaveMode()) this.text(text.slice(wordAt));
    } else if (mode !== "frameset") {
      this.#allowsFrameset &&= wordAt < 0;
      open.isFostering = true;
      open.reconstruct();
      open.insert(text);
      open.isFostering = false;
    }
  }

  /** Ends the head or a group of columns, for what cannot be in it. It returns false if there is nothing to end. */
  #leaveMode(): boolean {
    if (this.#mode !== "column group") {
      this.#open.popTo(1);
      this.#open.push(this.#body);
    } else if (this.#open.current.name === "colgroup") this.#open.pop();
    else return false;
    this.#resetMode();
    return true;
  }

  #resetMode(): void {
    const open = this.#open;
    let mode: Mode | undefined;
    for (let at = open.stack.length - 1; at > 0 && mode === undefined; at--) {
      const element = open.stack[at];
      if (!element.is(Trait.ownRule)) continue;
      if (element.name === "template") mode = this.#templateModes.get(element) ?? "template";
      else if (element.name !== "select") mode = MODES.get(element.name);
      else mode = open.position("table", Trait.tableScope) < 0 ? "select" : "select in table";
    }
    this.#mode = mode ?? "after head";
  }

  /** Closes the element at a position, which ends its mode. It returns false for the position -1. */
  #end(position: number): boolean {
    if (position < 0) return false;
    const element = this.#open.stack[position];
    this.#open.popTo(position);
    if (element.is(Trait.marker)) this.#open.clearToMarker();
    if (element.is(Trait.ownRule)) this.#resetMode();
    return true;
  }

  #insert(tag: Element): Element {
    const element = tag.copy();
    this.#open.insert(element);
    if (!tag.is(Trait.void | Trait.rawText)) this.#open.push(element);
    this.#inserted = element;
    return element;
  }

  /** Inserts an element that has a mode of its own. */
  #enter(tag: Element): void {
    this.#insert(tag);
    this.#resetMode();
  }

  #insertForeign(tag: Element, namespace: number): void {
    const element = foreignElement(tag, namespace);
    this.#open.insert(element);
    if (!tag.is(Trait.selfClosing)) this.#open.push(element);
  }

  #leaveForeign(): void {
    while (this.inForeignContent) this.#open.pop();
  }

  /** Handles a start tag, and returns whether it became an HTML element. */
  open(tag: Element): boolean {
    const open = this.#open;
    this.#inserted = undefined;
    if (++this.#elements > MAX_ELEMENTS && !tag.is(Trait.rawText)) {
      this.isCut = true;
      if (tag.isBlock || tag.name === "br") this.text("\n");
      return false;
    }
    while (open.stack.length >= MAX_DEPTH) this.#end(open.stack.length - 1);
    if (open.current.is(FOREIGN) && !takesHtml(open.current, tag)) {
      if (!leavesForeign(tag)) {
        this.#insertForeign(tag, open.current.traits & FOREIGN);
        return false;
      }
      this.#leaveForeign();
    }
    if (this.#mode === "body" || (this.#mode === "cell" && !tag.is(Trait.tablePart))) this.#startInBody(tag);
    else while (this.#start(tag));
    return this.#inserted !== undefined;
  }

  /** Returns true if the tag has changed the mode, and must be handled again. */
  #start(tag: Element): boolean {
    const [open, mode, { name }] = [this.#open, this.#mode, tag];
    this.#isAtStart = false;
    if (name === "html" && mode !== "template") return this.#merge(this.#html, tag);
    switch (mode) {
      case "before head":
        if (name === "head") this.#merge(this.#head, tag);
        open.push(this.#head);
        this.#mode = "head";
        return name !== "head";
      case "head":
      case "after head":
        if (tag.is(Trait.head) || (name === "noscript" && mode === "head")) {
          open.current = this.#head;
          this.#startInHead(tag);
          open.current = open.stack[open.stack.length - 1];
          return false;
        }
        return name !== "head" && this.#leaveMode() && (name !== "frameset" || this.#startFrameset(tag));
      case "caption":
      case "cell":
        if (tag.is(Trait.tablePart)) return this.#end(this.#cellOrCaption());
        break;
      case "column group":
        if (name === "template") this.#startInHead(tag);
        else if (name === "col") this.#insert(tag);
        else return this.#leaveMode();
        return false;
      case "table":
      case "table body":
      case "row":
        return this.#startInTable(tag);
      case "select":
      case "select in table":
        return this.#startInSelect(tag);
      case "template":
        if (tag.is(Trait.head)) break;
        this.#mode = tag.is(Trait.tablePart) ? modeAround(name) : "body";
        this.#templateModes.set(open.stack[open.position("template", 0)], this.#mode);
        return true;
      case "frameset":
        if (name === "noframes" || (name.startsWith("frame") && tag.is(Trait.ownRule) && open.current !== this.#html))
          this.#insert(tag);
        return false;
      case "body":
    }
    this.#startInBody(tag);
    return false;
  }

  #merge(element: Element, { attributes, hints }: Element): false {
    if (this.#inTemplate()) return false;
    for (let at = 0; at < attributes.length && element.attributes.length < 2 * MAX_MERGED_ATTRIBUTES; at += 2) {
      if (element.attribute(attributes[at]) === undefined)
        element.attributes = [...element.attributes, attributes[at], attributes[at + 1]];
    }
    element.hints |= hints;
    return false;
  }

  #inTemplate(): boolean {
    return this.hasTemplates && this.#open.position("template", 0) >= 0;
  }

  #cellOrCaption(): number {
    const position = this.#open.nearest(Trait.tableScope | Trait.tablePart);
    return this.#open.stack[position].is(Trait.tablePart) ? position : -1;
  }

  #startInHead(tag: Element): void {
    this.#insert(tag);
    this.hasBase ||= tag.name === "base";
    if (tag.name !== "template") return;
    this.hasTemplates = true;
    this.#allowsFrameset = false;
    this.#mode = "template";
  }

  #startFrameset(tag: Element): false {
    this.#open.popTo(1);
    this.#html.children = [this.#head];
    this.#enter(tag);
    return false;
  }

  #closeParagraph(): boolean {
    const open = this.#open;
    return open.paragraphs > 0 && open.popTo(open.position("p", Trait.scope | Trait.button));
  }

  #startInBody(tag: Element): void {
    const open = this.#open;
    const { name } = tag;
    if (tag.is(Trait.forbidsFrameset)) this.#allowsFrameset = false;
    if (tag.is(Trait.ownRule)) this.#startByOwnRule(tag);
    else if (tag.is(Trait.closesParagraph)) {
      if (tag.is(Trait.impliedEnd) && name !== "p") this.#closeItem(name === "li");
      this.#closeParagraph();
      if (tag.is(Trait.heading) && open.current.is(Trait.heading)) open.pop();
      this.#insert(tag);
    } else {
      const link = name === "a" ? open.active(name) : undefined;
      if (link !== undefined) {
        open.closeFormatting(name);
        open.deactivate(link);
        open.remove(link);
      }
      open.reconstruct();
      const element = this.#insert(tag);
      if (tag.is(Trait.formatting)) open.addFormatting(element);
    }
  }

  /** An item closes the one before it, unless a block other than a `div` or the like lies between them. */
  #closeItem(inList: boolean): void {
    const open = this.#open;
    for (let at = open.stack.length - 1; at > 0; at--) {
      const element = open.stack[at];
      const { name } = element;
      if (!element.is(Trait.special) || name === "div" || name === "p" || name === "address") continue;
      if (inList ? name === "li" : name === "dd" || name === "dt") open.popTo(at);
      return;
    }
  }

  #startByOwnRule(tag: Element): void {
    const [open, { name }] = [this.#open, tag];
    if (tag.is(Trait.tablePart) || name === "frame" || name === "head") return;
    switch (name) {
      case "html":
        this.#merge(this.#html, tag);
        return;
      case "body":
        this.#allowsFrameset &&= this.#inTemplate();
        this.#merge(this.#body, tag);
        return;
      case "frameset":
        if (this.#allowsFrameset && open.stack[1] === this.#body) this.#startFrameset(tag);
        return;
      case "form":
        if (this.#form && !this.#inTemplate()) return;
        this.#closeParagraph();
        this.#insert(tag);
        if (!this.#inTemplate()) this.#form = this.#inserted;
        return;
      case "table":
        if (!this.#isQuirksMode) this.#closeParagraph();
        this.#enter(tag);
        return;
      case "image":
        this.#startInBody(Object.assign(new Element("img", tag.attributes), { hints: tag.hints }));
        return;
      case "rb":
      case "rp":
      case "rt":
      case "rtc":
        if (open.position("ruby", Trait.scope) >= 0)
          open.popImplied(name === "rp" || name === "rt" ? "rtc" : undefined);
        this.#insert(tag);
        return;
      case "button":
        open.popTo(open.position(name, Trait.scope));
        break;
      case "input":
        this.#allowsFrameset &&= isHiddenInput(tag);
        break;
      case "nobr":
        open.reconstruct();
        if (open.position(name, Trait.scope) >= 0) open.closeFormatting(name);
        break;
      case "optgroup":
      case "option":
        if (open.current.name === "option") open.pop();
        break;
      case "xmp":
        this.#closeParagraph();
        break;
      default:
        if (!tag.is(Trait.head | Trait.rawText | Trait.void)) break;
        this.#startInHead(tag);
        return;
    }
    open.reconstruct();
    if (name === "svg" || name === "math") this.#insertForeign(tag, name === "svg" ? Trait.svg : Trait.math);
    else if (name === "nobr") open.addFormatting(this.#insert(tag));
    else this.#insert(tag);
    if (name === "select") this.#mode = /^(?:body|template)$/.test(this.#mode) ? "select" : "select in table";
  }

  #startInTable(tag: Element): boolean {
    const [open, mode, { name }] = [this.#open, this.#mode, tag];
    if (tag.is(Trait.tablePart)) {
      const wanted = modeAround(name);
      const frame = open.nearest(Trait.tableFrame | Trait.tableScope);
      const isTooDeep = wanted !== mode && (mode === "row" || (mode === "table body" && wanted !== "row"));
      if (isTooDeep) return open.stack[frame].is(Trait.tablePart) && this.#end(frame);
      open.popTo(frame + 1);
      if (wanted === mode) this.#enter(tag);
      else this.#enter(new Element(name === "col" ? "colgroup" : mode === "table" ? "tbody" : "tr"));
      return wanted !== mode;
    }
    if (name === "table") return this.#end(open.position(name, Trait.tableScope));
    if (name === "script" || name === "style" || name === "template" || isHiddenInput(tag)) this.#startInHead(tag);
    else if (name !== "form") {
      open.isFostering = true;
      this.#startInBody(tag);
      open.isFostering = false;
    } else if (!this.#form && !this.#inTemplate()) {
      this.#form = this.#insert(tag);
      open.pop();
    }
    return false;
  }

  #endsSelect(tag: Element): boolean {
    return this.#mode === "select in table" && tag.is(Trait.tablePart | Trait.table) && !tag.name.startsWith("col");
  }

  #startInSelect(tag: Element): boolean {
    const [open, { name }] = [this.#open, tag];
    if (/^(?:select|input|keygen|textarea)$/.test(name) || this.#endsSelect(tag))
      return this.#end(open.position("select", Trait.scope)) && name !== "select";
    if (name === "script" || name === "template") this.#startInHead(tag);
    else if (name === "option" || name === "optgroup" || name === "hr") {
      if (open.current.name === "option") open.pop();
      if (name !== "option" && open.current.name === "optgroup") open.pop();
      this.#insert(tag);
    }
    return false;
  }

  /** Handles an end tag. */
  close(tag: Element): void {
    const open = this.#open;
    const { name } = tag;
    if (open.current.name === name && !tag.is(Trait.ownRule | Trait.marker | Trait.formatting)) open.pop();
    else if (open.current.is(FOREIGN) && this.#closeForeign(name)) return;
    else if (this.#mode === "body" || (this.#mode === "cell" && !tag.is(Trait.ownRule))) this.#endInBody(tag);
    else while (this.#finish(tag));
  }

  #closeForeign(name: string): boolean {
    const open = this.#open;
    if (name === "p" || name === "br") this.#leaveForeign();
    else
      for (let at = open.stack.length - 1; open.stack[at].is(FOREIGN); at--)
        if (open.stack[at].name === name) return open.popTo(at);
    return false;
  }

  /** Returns true if the tag has changed the mode, and must be handled again. */
  #finish(tag: Element): boolean {
    const [open, mode, { name }] = [this.#open, this.#mode, tag];
    this.#isAtStart = false;
    if (name !== "template") {
      switch (mode) {
        case "before head":
        case "head":
        case "after head":
          if (name === "head") {
            open.pop();
            this.#mode = "after head";
          }
          return (name === "body" || name === "html" || name === "br") && this.#leaveMode();
        case "column group":
          return name !== "col" && this.#leaveMode() && name !== "colgroup";
        case "select":
        case "select in table":
          if (this.#endsSelect(tag))
            return open.position(name, Trait.tableScope) >= 0 && this.#end(open.position("select", Trait.scope));
          if (name === "select") this.#end(open.position(name, Trait.scope));
          else if (name === "option" || name === "optgroup") open.popTo(open.position(name, Trait.special));
          return false;
        case "frameset":
          if (name === mode) open.pop();
          return false;
        case "template":
          return false;
      }
      if (mode !== "body" && tag.is(Trait.tablePart | Trait.table)) {
        // The parts of the table are closed one by one, from the inside out.
        const position = open.position(name, Trait.tableScope);
        const inner = open.nearest(Trait.tableScope | Trait.tablePart);
        if (position < 0 && (name !== "table" || mode === "cell" || !open.stack[inner].is(Trait.tablePart)))
          return false;
        return this.#end(inner) && inner !== position;
      }
    }
    open.isFostering = mode === "table" || mode === "table body" || mode === "row";
    this.#endInBody(tag);
    open.isFostering = false;
    return false;
  }

  #endInBody(tag: Element): void {
    const open = this.#open;
    const { name } = tag;
    if (tag.is(Trait.formatting)) open.closeFormatting(name);
    else if (name === "template") this.#end(open.position(name, 0));
    else if (name === "br") this.#startInBody(new Element(name));
    else if (name === "p") {
      if (!this.#closeParagraph()) open.insert(new Element(name));
    } else if (name === "form" && !this.#inTemplate()) {
      const form = this.#form;
      this.#form = undefined;
      if (!form || open.stack.lastIndexOf(form) < open.nearest(Trait.scope)) return;
      open.popImplied();
      open.remove(form);
    } else if (tag.is(Trait.heading)) {
      const position = open.nearest(Trait.heading | Trait.scope);
      if (open.stack[position].is(Trait.heading)) open.popTo(position);
    } else if (tag.is(Trait.closesParagraph | Trait.button | Trait.marker) && !tag.is(Trait.tablePart)) {
      const isClosed = open.popTo(open.position(name, name === "li" ? Trait.scope | Trait.list : Trait.scope));
      if (isClosed && tag.is(Trait.marker)) open.clearToMarker();
    } else if (name !== "body") open.popTo(open.position(name, Trait.special));
  }
}
