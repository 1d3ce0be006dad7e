// Cuts the tree of a page's content into one tree for each section, and finds the page's anchor for each.

import { Anchors, isUnclosed } from "./anchors.js";
import { itemNumbers } from "./list-numbers.js";
import { headingLevel, names } from "./tags.js";
import { anchorOf, arrayOf, Element, find, findOutermost, isElement, isHeading, lineage, type Node } from "./tree.js";
import { isBlank } from "./white-space.js";
import { tableGrid } from "./write/grid.js";

export interface SectionTree {
  readonly headings: readonly string[];
  readonly level: number;
  anchor: string | undefined;
  readonly continued: boolean;
  readonly root: Element;
  /** Every id that leads into it. */
  readonly ids: string[];
  /** Whether anything follows its heading or its terms. */
  hasBody: boolean;
}

/** An element that holds the start of a section, and its copy in the tree that is being filled. */
interface Frame {
  readonly element: Element;
  readonly contentBefore: number;
  copy?: Element;
}

export const TERM_LEVEL = 7;
/** The id by which a viewer opens a PDF at a page. Unlike others it repeats, on each heading of that page. */
export const PDF_PAGE = /^page=\d+$/;
/** Every section and chunk repeats the headings around it. */
const MAX_HEADING_LENGTH = 300;
const LISTS = names("ul ol menu dir");
const TABLE_PARTS = names("table caption thead tbody tfoot tr td th");
/** A heading in one of these ends no section outside it, and what follows belongs to the section before. */
const ASIDES = names("dl dd blockquote aside details figure");

const idOf = (element: Element): string => anchorOf(element) ?? "";
/** The label of a tab is a `dt` too, but it is in no list. */
const isTerm = ({ name, parent }: Element): boolean =>
  name === "dt" && (parent?.name === "dl" || parent?.parent?.name === "dl");
function pdfPageOf(element: Element): string | undefined {
  const id = anchorOf(element);
  return id !== undefined && PDF_PAGE.test(id) ? id : undefined;
}
const hasId = (element: Element): boolean => idOf(element) !== "";
/** Older pages name a term by an empty anchor before it. */
const isNamed = (term: Element, before: Element | undefined): boolean =>
  hasId(term) || !!find(term, hasId) || (before?.name === "a" && before.size === 0 && hasId(before));

/** Returns an element that stands in for another, with the same parent and sizes. */
export function copyOf(element: Element, children: Node[], attributes = element.attributes): Element {
  const copy = element.copy();
  copy.attributes = attributes;
  copy.children = children;
  copy.parent = element.parent;
  copy.isBlock = element.isBlock;
  copy.size = element.size;
  copy.linkSize = element.linkSize;
  return copy;
}

function isOnlyTitled(quote: Element): boolean {
  const titles = findOutermost(quote, (inner) => isHeading(inner) || isTerm(inner));
  return titles.length === 1 && isHeading(titles[0]) && !hasId(titles[0]);
}

/** Adds the elements that start a section, and those around them. Code, notes and tables of data stay whole. */
function findStarts(element: Element, starts: Set<Element>, holders: Set<Element>, before?: Element): boolean {
  const isTitle = isHeading(element) || (isTerm(element) && isNamed(element, before));
  const isStart = isTitle ? !isUnclosed(element) : pdfPageOf(element) !== undefined;
  if (isStart) starts.add(element);
  if (isStart || element.name === "pre" || element.name[0] === "#") return isStart;
  // The title of an admonition, such as "Note", is often a heading.
  if (element.name === "blockquote" && isOnlyTitled(element)) return false;
  let holds = false;
  let previous: Element | undefined;
  for (const child of element.children) {
    if (!isElement(child)) continue;
    if (findStarts(child, starts, holders, previous)) holds = true;
    previous = child;
  }
  if (!holds || (element.name === "table" && tableGrid(element))) return false;
  holders.add(element);
  return true;
}

class Splitter {
  readonly trees: SectionTree[] = [];
  readonly #starts = new Set<Element>();
  readonly #holders = new Set<Element>();
  readonly #textOf: (element: Element) => string;
  /** The sections that have not ended, outermost first. */
  readonly #open: SectionTree[] = [];
  readonly #frames: Frame[] = [];
  readonly #anchors = new Anchors();
  /** It is undefined where the next text resumes an outer section. */
  #tree: SectionTree | undefined;
  /** The number of nodes with content so far, and how many of them precede the current tree. */
  #content = 0;
  #contentBefore = 0;
  #pdfPage: string | undefined;
  #terms = 0;
  /** How many of the open sections began outside the current aside. */
  #floor = 0;

  constructor(root: Element, textOf: (element: Element) => string) {
    this.#textOf = textOf;
    findStarts(root, this.#starts, this.#holders);
    // The content may start with the heading of a section around it.
    for (const outer of [...lineage(root.children.find(isElement)?.parent)].reverse()) this.#anchors.pass(outer);
    this.#children(root);
    this.#anchors.settle(this.trees.at(-1)?.ids);
  }

  #children(element: Element): void {
    const numbers = element.name === "ol" ? itemNumbers(element) : undefined;
    for (const child of element.children) {
      // An item keeps its number in whichever section it ends up.
      if (!isElement(child) || !numbers?.has(child)) this.#node(child);
      else this.#node(child, copyOf(child, child.children, ["value", `${numbers.get(child)}`, ...child.attributes]));
    }
  }

  #node(node: Node, shown = node): void {
    const isTitle = isElement(node) && this.#starts.has(node) && (isHeading(node) || isTerm(node));
    const title = isTitle ? this.#textOf(node) : "";
    if (isElement(node) && this.#holders.has(node)) this.#holder(node, shown as Element);
    else if (isTitle && title !== "") this.#start(node, title);
    else this.#leaf(node, shown);
  }

  #leaf(node: Node, shown: Node): void {
    if (isElement(node)) {
      if (this.#pageOf(node) !== this.#pdfPage) [this.#pdfPage, this.#tree] = [this.#pageOf(node), undefined];
      // A term without an id ends the definition before it.
      if (isTerm(node) && this.#tree?.hasBody) this.#close(TERM_LEVEL + this.#terms - 1, true);
    }
    const hasContent = this.#read(node, !isElement(node) || !isTerm(node));
    if (hasContent || this.#tree) this.#append(shown);
    if (hasContent) this.#content++;
  }

  #holder(element: Element, shown: Element): void {
    const [depth, terms] = [this.#open.length, element.name === "dl" ? 1 : 0];
    this.#anchors.pass(element);
    this.#frames.push({ element: shown, contentBefore: this.#content });
    this.#terms += terms;
    const floor = this.#floor;
    if (ASIDES.has(element.name)) this.#floor = depth;
    this.#children(element);
    this.#floor = floor;
    this.#terms -= terms;
    this.#frames.pop();
    if (ASIDES.has(element.name) && this.#open.splice(depth).length > 0) this.#tree = undefined;
  }

  #pageOf = (element: Element): string | undefined => pdfPageOf(element) ?? this.#pdfPage;

  /** Gives the ids in a node to the current section, as far as text follows them. Returns whether it has any content. */
  #read(node: Node, isBody: boolean): boolean {
    if (isElement(node)) {
      this.#anchors.pass(node);
      let hasContent = false;
      for (const child of node.children) if (this.#read(child, isBody)) hasContent = true;
      if (node.name !== "img" && node.name !== "hr" && node.name !== "#noteref") return hasContent;
    } else if (isBlank(node)) return false;
    const outer = this.#open.at(-1);
    const tree = this.#tree ?? this.#add(outer?.headings ?? [], outer?.level ?? 0, this.trees.length > 0);
    this.#anchors.settle(tree.ids);
    // GitHub puts the anchor of a heading after it.
    if (!tree.hasBody && tree.level > 0 && !tree.continued) tree.anchor ??= tree.ids[0];
    tree.hasBody ||= isBody;
    return true;
  }

  #close(level: number, resumes = false): void {
    const open = this.#open;
    for (; open.length > this.#floor && open[open.length - 1].level >= level; open.pop())
      if (resumes) this.#tree = undefined;
  }

  #add(headings: readonly string[], level: number, continued: boolean): SectionTree {
    const root = new Element("div");
    this.#tree = { headings, level, anchor: this.#pdfPage, continued, root, ids: [], hasBody: false };
    this.trees.push(this.#tree);
    this.#contentBefore = this.#content;
    for (const frame of this.#frames) frame.copy = undefined;
    return this.#tree;
  }

  #start(element: Element, title: string): void {
    const level = headingLevel(element.name) || TERM_LEVEL + Math.max(this.#terms - 1, 0);
    const line = title.replace(/\s+/g, " ");
    const heading = line.length > MAX_HEADING_LENGTH ? `${[...line].slice(0, MAX_HEADING_LENGTH).join("")}…` : line;
    this.#close(level);
    this.#pdfPage = this.#pageOf(element);
    const tree = this.#add([...(this.#open.at(-1)?.headings ?? []), heading], level, false);
    this.#open.push(tree);
    const anchor = this.#anchors.ofHeading(element, tree.ids, () => this.#read(element, false));
    tree.anchor = this.#pdfPage ?? anchor;
    this.#append(element);
    this.#content++;
  }

  /** A section is not indented by the lists, quotes and tables around its start. A numbered step keeps its number. */
  #append(node: Node): void {
    const tree = this.#tree as SectionTree;
    let parent = tree.root;
    for (const frame of this.#frames) {
      const { element, contentBefore } = frame;
      if (!frame.copy) {
        const isAround = tree.level > 0 && !tree.continued && contentBefore === this.#contentBefore;
        const isWhole = contentBefore >= this.#contentBefore && (!isAround || element.parent?.name === "ol");
        const stays = !element.isBlock || LISTS.has(element.name) || (isWhole && !TABLE_PARTS.has(element.name));
        frame.copy = stays && !isHeading(element) ? copyOf(element, arrayOf()) : new Element("div");
        parent.children = withChild(parent.children, frame.copy);
      }
      parent = frame.copy;
    }
    parent.children = withChild(parent.children, node);
  }
}

/** Unlike `append`, it leaves the node its parent in the page. */
const withChild = (children: Node[], node: Node): Node[] =>
  children.length > 0 && children.push(node) ? children : arrayOf(node);

/** The trees share their nodes with `root`, which stays as it is. */
export const sectionTrees = (root: Element, textOf: (element: Element) => string): SectionTree[] =>
  new Splitter(root, textOf).trees;
