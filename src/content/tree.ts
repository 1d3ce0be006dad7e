import { BLOCK, PREFORMATTED } from "./tags.js";

/** No tree is deeper than this, so every function that reads one may recurse. */
export const MAX_DEPTH = 256;

export type Node = Element | string;

export class Element {
  readonly name: string;
  readonly isBlock: boolean;
  /** Names and values in turn, which costs less than an object for each of a million elements. */
  readonly attributes: readonly string[];
  parent: Element | undefined = undefined;
  children: Node[] = [];
  /** The length of the text inside, and of the part of it that lies in links. `measure` sets both. */
  size = 0;
  linkSize = 0;
  /** How much of the text reads as prose. `weighProse` sets it. */
  prose = 0;

  constructor(name: string, attributes: readonly string[] = [], isBlock = BLOCK.has(name)) {
    this.name = name;
    this.attributes = attributes;
    this.isBlock = isBlock;
  }

  attribute(name: string): string | undefined {
    const { attributes } = this;
    for (let index = 0; index < attributes.length; index += 2) {
      if (attributes[index] === name) return attributes[index + 1];
    }
    return undefined;
  }

  append(child: Node): void {
    if (typeof child !== "string") child.parent = this;
    // Most elements have one child, and `push` would reserve room for seventeen.
    if (this.children.length === 0) this.children = [child];
    else this.children.push(child);
  }
}

export interface Document {
  readonly root: Element;
  /** The `href` of the first `<base>` that has one. */
  readonly baseHref: string | undefined;
}

export const isElement = (node: Node): node is Element => typeof node !== "string";

/** Returns the first descendant that passes the test, in document order. */
export function find(root: Element, test: (element: Element) => boolean): Element | undefined {
  for (const child of root.children) {
    if (typeof child === "string") continue;
    const found = test(child) ? child : find(child, test);
    if (found) return found;
  }
  return undefined;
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

export const isCode = ({ name }: Element): boolean => name === "code" || PREFORMATTED.has(name);

/**
 * Removes the descendants that pass the test, except inside code, where classes such as `comment` mean something else.
 * A block leaves an empty one behind, which keeps its neighbors apart.
 */
export function removeAll(root: Element, test: (element: Element) => boolean): void {
  const { children } = root;
  for (let index = 0; index < children.length; index++) {
    const child = children[index];
    if (typeof child === "string") continue;
    if (test(child)) children[index] = placeholder(child);
    else if (!isCode(child)) removeAll(child, test);
  }
}

/** What takes the place of a removed node. A cell stays a cell, so that the columns of its table still line up. */
export function placeholder(node: Node): Node {
  if (typeof node === "string" || !node.isBlock) return "";
  return new Element(node.name === "td" || node.name === "th" ? node.name : "div");
}
