import type { DefaultTreeAdapterMap, DefaultTreeAdapterTypes, TreeAdapter } from "parse5";
import { lazyRequire } from "../util/lazy-require.js";
import { ExactBuilder, NeedsRepairError } from "./exact-builder.js";
import { MAX_ATTRIBUTES, parseHtml } from "./parse.js";
import { BOUNDARIES } from "./tags.js";
import { type Document, Element, find, MAX_DEPTH } from "./tree.js";

const parse5 = lazyRequire<typeof import("parse5")>("parse5");

/** parse5 needs about 40 bytes of memory for each character of a page. */
const MAX_LENGTH = 4_000_000;

class TooComplexError extends Error {}

/**
 * Stops parse5 where its cost would grow faster than the page. It searches the open elements for most tags, it reopens every
 * unclosed formatting element in each paragraph, and it searches a node's siblings to move it.
 */
function boundedAdapter(length: number): TreeAdapter<DefaultTreeAdapterMap> {
  const base = parse5().defaultTreeAdapter;
  let depth = 0;
  let elementsLeft = 100 + length / 8;
  let stepsLeft = 10_000_000;
  const search = (parent: DefaultTreeAdapterTypes.ParentNode | null, node: DefaultTreeAdapterTypes.ChildNode) => {
    if (parent && parent.childNodes.at(-1) !== node) stepsLeft -= parent.childNodes.length;
    if (stepsLeft < 0) throw new TooComplexError();
  };
  return {
    ...base,
    onItemPush() {
      if (++depth >= MAX_DEPTH) throw new TooComplexError();
    },
    onItemPop() {
      depth--;
    },
    createElement(name, namespace, attributes) {
      elementsLeft -= 1 + attributes.length / 8;
      if (elementsLeft < 0) throw new TooComplexError();
      return base.createElement(name, namespace, attributes);
    },
    detachNode(node) {
      search(node.parentNode, node);
      base.detachNode(node);
    },
    insertBefore(parent, node, reference) {
      search(parent, reference);
      base.insertBefore(parent, node, reference);
    },
    insertTextBefore(parent, text, reference) {
      search(parent, reference);
      base.insertTextBefore(parent, text, reference);
    },
  };
}

function copyChildren(from: DefaultTreeAdapterTypes.ParentNode, to: Element, depth: number, forContent: boolean): void {
  if (depth > MAX_DEPTH) throw new TooComplexError();
  for (const node of from.childNodes) {
    if ("value" in node) to.append(node.value);
    else if ("data" in node && BOUNDARIES.has(node.data)) to.append(new Element(BOUNDARIES.get(node.data) as string));
    else if ("tagName" in node) {
      const attributes = node.attrs.slice(0, MAX_ATTRIBUTES).flatMap(({ name, value }) => [name.toLowerCase(), value]);
      const element = new Element(node.tagName.toLowerCase(), attributes);
      to.append(element);
      const isShadowRoot = "content" in node && element.attribute("shadowrootmode") !== undefined;
      copyChildren(isShadowRoot ? node.content : node, element, depth + 1, forContent);
    }
  }
}

/** The root of the fast parser's tree stands for the body. Selectors expect `<html>` above it, and a document above that. */
function parseWithoutRepairs(html: string): Document {
  const { root: body, ...rest } = parseHtml(html);
  const [root, top] = [new Element("#document"), new Element("html")];
  root.append(top);
  top.append(body);
  return { root, ...rest };
}

/**
 * Builds the tree that a browser builds, because people copy selectors from a browser's tools. A page that would cost too
 * much gets the tree of `parseHtml`. With `forContent`, it also has the elements in `<noscript>`.
 */
export function parseStandard(html: string, forContent = false): Document {
  if (html.length > MAX_LENGTH) return parseWithoutRepairs(html);
  const root = new Element("#document");
  try {
    copyChildren(
      parse5().parse(html, { treeAdapter: boundedAdapter(html.length), scriptingEnabled: !forContent }),
      root,
      0,
      forContent,
    );
  } catch (error) {
    if (error instanceof TooComplexError) return parseWithoutRepairs(html);
    throw error;
  }
  return documentOf(root);
}

function documentOf(root: Element): Document {
  const base = find(root, (element) => element.name === "base" && element.attribute("href") !== undefined);
  return {
    root,
    baseHref: base?.attribute("href"),
    language: find(root, ({ name }) => name === "html")?.attribute("lang"),
    hasTemplates: true,
  };
}

/** Builds the same tree as `parseStandard`, without parse5. It returns undefined for a page that needs a repair. */
export function parseWellFormed(html: string): Document | undefined {
  try {
    const builder = new ExactBuilder(html);
    const parsed = parseHtml(html, builder);
    builder.end();
    return parsed.baseHref === undefined ? parsed : documentOf(parsed.root);
  } catch (error) {
    if (error instanceof NeedsRepairError) return undefined;
    throw error;
  }
}
