// The standard's stack of open elements and its list of active formatting elements, with the repairs that work on them.

import { Trait } from "../tags.js";
import { Element, lineage, MAX_DEPTH, type Node } from "../tree.js";

export const FOREIGN = Trait.svg | Trait.math;
/** Only this many unclosed formatting elements are reopened. */
const MAX_FORMATTING = 32;
/** In the list, it hides the formatting elements outside a cell or the like from those inside. */
const MARKER = new Element("#marker");
MARKER.traits = Trait.open;

const isHtml = (element: Element, name: string): boolean => element.name === name && !element.is(FOREIGN);

/** No search reads more than `MAX_DEPTH` entries, and the copies that repairs make are limited by the page's length. */
export class OpenElements {
  readonly stack: Element[];
  current: Element;
  /** While this is set, what a table cannot hold is inserted in front of it. */
  isFostering = false;
  /** The number of open `<p>`, which spares most blocks the search for one. */
  paragraphs = 0;
  readonly #formatting = [MARKER];
  #copiesLeft: number;

  constructor(html: Element, pageLength: number) {
    this.stack = [html];
    this.current = html;
    this.#copiesLeft = 100 + Math.min(pageLength >> 3, 250_000);
  }

  insert(node: Node): void {
    if (this.isFostering && this.current.is(Trait.tableFrame)) this.#foster(node);
    else this.current.append(node);
    if (typeof node !== "string" && node.is(Trait.assembled)) markAssembled(node.parent);
  }

  #foster(node: Node): void {
    const table = this.stack[this.nearest(Trait.tableScope)];
    const parent = table.name === "table" ? table.parent : undefined;
    if (parent) parent.children.splice(parent.children.lastIndexOf(table), 0, node);
    else table.append(node);
    if (parent && typeof node !== "string") node.parent = parent;
  }

  push(element: Element): void {
    element.traits |= Trait.open;
    if (element.name === "p") this.paragraphs++;
    if (element.is(Trait.marker)) this.#formatting.push(MARKER);
    this.stack.push(element);
    this.current = element;
  }

  pop(): void {
    const { stack, current } = this;
    if (stack.length === 1) return;
    current.traits &= ~Trait.open;
    if (current.name === "p") this.paragraphs--;
    stack.pop();
    this.current = stack[stack.length - 1];
  }

  /** Closes the element at a position, and those inside it. It returns false for the position -1. */
  popTo(position: number): boolean {
    if (position < 0) return false;
    for (let left = this.stack.length - position; left > 0; left--) this.pop();
    return true;
  }

  /** Closes the elements whose end tags may be omitted. */
  popImplied(except?: string): void {
    while (this.current.is(Trait.impliedEnd) && this.current.name !== except) this.pop();
  }

  /** Closes an element and leaves those inside it open, unless that would let the tree outgrow the stack without end. */
  remove(element: Element): void {
    const position = this.stack.lastIndexOf(element);
    if (position < 0) return;
    if (element === this.current) this.pop();
    else if (lineage(element).size < MAX_DEPTH) this.#removeAt(position);
  }

  #removeAt(position: number): void {
    this.stack.splice(position, 1)[0].traits &= ~Trait.open;
  }

  /** Returns the position of the innermost HTML element of a name, or -1 if one with a trait in `scope` is nearer. */
  position(name: string, scope: number): number {
    const { stack } = this;
    for (let at = stack.length - 1; at > 0; at--) {
      if (isHtml(stack[at], name)) return at;
      if (stack[at].is(scope)) break;
    }
    return -1;
  }

  /** Returns the position of the innermost element with one of some traits, or 0. */
  nearest(traits: number): number {
    let at = this.stack.length - 1;
    while (at > 0 && !this.stack[at].is(traits)) at--;
    return at;
  }

  addFormatting(element: Element): void {
    const list = this.#formatting;
    let at = list.length - 1;
    let twins = 0;
    for (; list[at] !== MARKER; at--) if (areTwins(list[at], element) && ++twins === 3) break;
    if (twins === 3) list.splice(at, 1);
    else if (list.length - at > MAX_FORMATTING) list.splice(at + 1, 1);
    list.push(element);
  }

  clearToMarker(): void {
    const list = this.#formatting;
    while (list.length > 1 && list.pop() !== MARKER);
  }

  /** Returns the active formatting element of a name. */
  active(name: string): Element | undefined {
    const list = this.#formatting;
    for (let at = list.length - 1; list[at] !== MARKER; at--) if (list[at].name === name) return list[at];
    return undefined;
  }

  #entryOf(element: Element): number {
    const list = this.#formatting;
    for (let at = list.length - 1; list[at] !== MARKER; at--) if (list[at] === element) return at;
    return -1;
  }

  deactivate(element: Element): void {
    const at = this.#entryOf(element);
    if (at >= 0) this.#formatting.splice(at, 1);
  }

  /** Reopens the formatting elements that the end of another element has closed. */
  reconstruct(): void {
    const list = this.#formatting;
    if (!list[list.length - 1].is(Trait.open)) this.#reopen(list);
  }

  #reopen(list: Element[]): void {
    let at = list.length - 1;
    while (!list[at - 1].is(Trait.open)) at--;
    for (; at < list.length && this.stack.length < MAX_DEPTH && this.#copiesLeft-- > 0; at++) {
      list[at] = list[at].copy();
      this.insert(list[at]);
      this.push(list[at]);
    }
    list.length = at;
  }

  /** Handles the end tag of a formatting element. */
  closeFormatting(name: string): void {
    const list = this.#formatting;
    if (list[list.length - 1] === this.current && this.current.name === name) {
      list.pop();
      this.pop();
    } else if (isHtml(this.current, name) && this.#entryOf(this.current) < 0) this.pop();
    else for (let round = 0; round < 8 && this.#adopt(name); round++);
  }

  /** One round of the standard's adoption agency algorithm. It returns whether another must follow. */
  #adopt(name: string): boolean {
    const [{ stack }, list, formatting] = [this, this.#formatting, this.active(name)];
    if (!formatting) {
      this.popTo(this.position(name, Trait.special));
      return false;
    }
    const position = stack.lastIndexOf(formatting);
    if (position >= 0 && position < this.nearest(Trait.scope)) return false;
    let blockAt = position + 1;
    while (blockAt < stack.length && !stack[blockAt].is(Trait.special)) blockAt++;
    if (position < 0 || blockAt === stack.length || this.#copiesLeft < 0) {
      this.popTo(position);
      this.deactivate(formatting);
      return false;
    }
    const block = stack[blockAt];
    const siblings = (block.parent as Element).children;
    siblings.splice(siblings.lastIndexOf(block), 1);
    let [last, bookmark] = [block, formatting];
    for (let at = blockAt - 1; at > position; at--) {
      if (blockAt - at > 3) this.deactivate(stack[at]);
      const entry = this.#entryOf(stack[at]);
      if (entry < 0) this.#removeAt(at);
      else {
        stack[at] = list[entry] = stack[at].copy().adopt([last]);
        if (last === block) bookmark = stack[at];
        last = stack[at];
      }
    }
    if (stack[position - 1].is(Trait.tableFrame)) this.#foster(last);
    else stack[position - 1].append(last);
    const copy = formatting.copy().adopt(block.children);
    block.adopt([copy]);
    copy.traits |= Trait.assembled;
    for (let outer: Element | undefined = block; outer; outer = outer.parent) outer.traits |= Trait.assembled;
    list.splice(this.#entryOf(bookmark) + 1, 0, copy);
    this.deactivate(formatting);
    this.#removeAt(position);
    stack.splice(stack.lastIndexOf(block) + 1, 0, copy);
    this.current = stack[stack.length - 1];
    this.#copiesLeft -= Math.min(blockAt - position, 4);
    return true;
  }
}

function markAssembled(element: Element | undefined): void {
  for (let outer = element; outer !== undefined && !outer.is(Trait.assembled); outer = outer.parent)
    outer.traits |= Trait.assembled;
}

const areTwins = ({ name, attributes }: Element, other: Element): boolean =>
  name === other.name &&
  attributes.length === other.attributes.length &&
  attributes.every((text, at) => text === other.attributes[at]);
