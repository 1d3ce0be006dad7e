import { unescape as decodePercent } from "node:querystring";
import { Trait, traitsOf } from "./tags.js";
import { collapseSpaces, isBlank } from "./white-space.js";

/** No tree is much deeper than this, so every function that reads one may recurse. */
export const MAX_DEPTH = 256;

export type Node = Element | string;

/**
 * Makes an array of exactly this size. V8 would watch a literal, and after one long page it would make all the arrays of
 * that literal in the old generation, where they keep every later tree alive until a full collection.
 */
export const arrayOf = <Item>(...items: Item[]): Item[] => items;

const NONE = arrayOf<never>();
export const NO_ATTRIBUTES: readonly string[] = NONE;

export class Element {
  name: string;
  /** A sum of `Trait` values. */
  traits: number;
  isBlock: boolean;
  /** Names and values in turn, which costs less than an object for each of a million elements. */
  attributes: readonly string[];
  /** What the attributes say about the element, as a sum of `Hint` values. The parser sets it. */
  hints = 0;
  parent: Element | undefined = undefined;
  /** Elements without children share one array, so only `append` may add to it. */
  children: Node[] = NONE;
  /** The length of the text inside, and of the part of it that lies in links. `measure` sets both. */
  size = 0;
  linkSize = 0;
  /** It has at least the traits of all descendants, so a search can skip the element. `measure` narrows it from all traits. */
  innerTraits = -1;
  /** How much of the text reads as prose. `survey` sets it. */
  prose = 0;
  /** Sums of `Mark` values: those of the element, and those of it and all its descendants. `survey` sets both. */
  marks = 0;
  heldMarks = 0;

  constructor(name: string, attributes = NO_ATTRIBUTES, traits = traitsOf(name)) {
    this.name = name;
    this.traits = traits;
    this.isBlock = (traits & Trait.block) !== 0;
    this.attributes = attributes;
  }

  /** Returns an element with the same tag, and without children. */
  copy(): Element {
    const copy = new Element(this.name, this.attributes, this.traits);
    copy.hints = this.hints;
    return copy;
  }

  is(traits: number): boolean {
    return (this.traits & traits) !== 0;
  }

  attribute(name: string): string | undefined {
    const { attributes } = this;
    for (let index = 0; index < attributes.length; index += 2) {
      if (attributes[index] === name) return attributes[index + 1];
    }
    return undefined;
  }

  has(hints: number): boolean {
    return (this.hints & hints) !== 0;
  }

  /** Turns this into another kind of element. It keeps its id, because links may lead to it. */
  become(name: string, attributes = NO_ATTRIBUTES, children = this.children): void {
    const id = anchorOf(this);
    this.name = name;
    this.traits = traitsOf(name);
    this.isBlock = this.is(Trait.block);
    this.attributes = id === undefined ? attributes : [...attributes, "id", id];
    this.adopt(children);
    if (children !== NONE)
      for (let outer: Element | undefined = this; outer && outer.innerTraits !== -1; outer = outer.parent)
        outer.innerTraits = -1;
  }

  /** Removes the content. A block still keeps its neighbors apart, and a cell still fills its column. */
  clear(): void {
    if (!isCell(this)) this.become(this.isBlock ? "div" : "span", NO_ATTRIBUTES, NONE);
    this.children = NONE;
    this.hints = this.size = this.linkSize = this.prose = this.marks = this.heldMarks = 0;
  }

  adopt(children: Node[]): this {
    this.children = children;
    for (const child of children) if (typeof child !== "string") child.parent = this;
    return this;
  }

  append(child: Node): void {
    if (typeof child !== "string") child.parent = this;
    // Most elements have few children, and `push` would reserve room for seventeen.
    const { children } = this;
    if (children.length > 2) children.push(child);
    else if (children.length === 0) this.children = arrayOf(child);
    else this.children = children.length === 1 ? arrayOf(children[0], child) : arrayOf(children[0], children[1], child);
  }
}

export interface Document {
  readonly root: Element;
  /** The `href` of the first `<base>` that has one. */
  readonly baseHref: string | undefined;
  /** The `lang` of `<html>`. */
  readonly language: string | undefined;
  /** A page without a `<template>` has neither shadow roots nor streamed parts. */
  readonly hasTemplates: boolean;
  /** The page has too many elements, and the later ones are only text. */
  readonly isCut: boolean;
}

export const isElement = (node: Node): node is Element => typeof node !== "string";

export const isCell = (element: Element): boolean => element.is(Trait.cell);
export const isHeading = (element: Element): boolean => element.is(Trait.heading);
export const isImage = ({ name }: Element): boolean => name === "img";
/** Whether a node is more than the white space between tags. */
export const isShown = (node: Node): boolean => isElement(node) || !isBlank(node);

/** A box with a single element has no more nodes than this, with the white space around it. */
const MAX_WRAPPER_NODES = 3;

/** Whether an element is all that its parent shows. */
export const isAlone = ({ parent }: Element): boolean =>
  parent !== undefined && parent.children.length <= MAX_WRAPPER_NODES && parent.children.filter(isShown).length === 1;
export const isWords = (node: Node): boolean => typeof node === "string" && node !== "\n" && /[\p{L}\p{N}]/u.test(node);

/** The name by which a fragment finds an element. */
export const anchorOf = (element: Element): string | undefined =>
  element.attribute("id") || (element.name === "a" && element.attribute("name")) || undefined;

/** The fragment of a link within the page, without its `#`. */
export function localTarget(element: Element): string | undefined {
  const href = element.name === "a" ? element.attribute("href") : undefined;
  return href?.[0] === "#" ? decodePercent(href.slice(1)) : undefined;
}

/** Returns the text inside a node as the page has it. */
export function textOf(node: Node): string {
  if (typeof node === "string") return node;
  let text = "";
  for (const child of node.children) text += textOf(child);
  return text;
}

const MAX_LABEL_NODES = 60;
const MAX_LABEL_LENGTH = 200;

/** Returns the trimmed text of an element as small as a label, and undefined for a larger one. Its cost is constant. */
export function labelOf(element: Element): string | undefined {
  let [text, nodesLeft] = ["", MAX_LABEL_NODES];
  const read = (node: Node): boolean => {
    if (--nodesLeft < 0) return false;
    if (isElement(node)) return node.is(Trait.unrendered) || node.children.every(read);
    if (node.length > 4 * MAX_LABEL_LENGTH) return false;
    text += node;
    return true;
  };
  const label = element.children.every(read) ? collapseSpaces(text).trim() : undefined;
  return label !== undefined && label.length <= MAX_LABEL_LENGTH ? label : undefined;
}

/** Returns the next or the previous of some siblings, apart from white space. It looks only a few nodes far. */
export function neighbor(siblings: readonly Node[], index: number, step: 1 | -1): Node | undefined {
  for (let distance = 1; distance <= 3; distance++) {
    const node = siblings[index + step * distance];
    if (typeof node !== "string" || node.trim() !== "") return node;
  }
  return undefined;
}

/** Returns the first descendant that passes the test, in document order. */
export function find(root: Element, test: (element: Element) => boolean): Element | undefined {
  for (const child of root.children) {
    if (typeof child === "string") continue;
    const found = test(child) ? child : find(child, test);
    if (found) return found;
  }
  return undefined;
}

/** Whether a descendant has one of some traits, and passes the test if there is one. */
export function holds(root: Element, traits: number, test?: (element: Element) => boolean): boolean {
  if ((root.innerTraits & traits) === 0) return false;
  for (const child of root.children) {
    if (typeof child === "string") continue;
    if ((child.is(traits) && (!test || test(child))) || holds(child, traits, test)) return true;
  }
  return false;
}

/** Returns all elements below one, in document order. */
export function descendants(root: Element, found: Element[] = []): Element[] {
  for (const child of root.children) if (typeof child !== "string" && found.push(child)) descendants(child, found);
  return found;
}

/** Returns the element and all its ancestors. */
export function lineage(element: Element | undefined): Set<Element> {
  const elements = new Set<Element>();
  for (let next = element; next; next = next.parent) elements.add(next);
  return elements;
}

/** Returns the descendants that pass the test and have no ancestor below `root` that does. */
export function findOutermost(root: Element, test: (element: Element) => boolean, found: Element[] = []): Element[] {
  for (const child of root.children) {
    if (typeof child === "string") continue;
    if (test(child)) found.push(child);
    else findOutermost(child, test, found);
  }
  return found;
}

export const isCode = (element: Element): boolean => element.name === "code" || element.is(Trait.preformatted);

/** Clears the descendants that pass the test. */
export function removeAll(root: Element, test: (element: Element) => boolean): void {
  for (const element of findOutermost(root, test)) element.clear();
}
