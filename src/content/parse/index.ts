// The one parser that builds trees. It follows the HTML standard, within limits that keep its cost linear.

import { type Document, Element, find, isElement } from "../tree.js";
import { tokenize } from "./tokenizer.js";
import { TreeBuilder } from "./tree-builder.js";

/** Builds the tree that a browser builds with scripts on. A `<template>` has its content as children. */
export function parseHtml(html: string): Document {
  const builder = new TreeBuilder(html.length);
  tokenize(html, builder);
  const { root, hasBase, hasTemplates, isCut } = builder;
  const base = hasBase ? find(root, (one) => one.name === "base" && one.attribute("href") !== undefined) : undefined;
  const language = root.children.find(isElement)?.attribute("lang");
  return { root, baseHref: base?.attribute("href"), language, hasTemplates, isCut };
}

/** Returns a document whose root holds what the head and the body hold. The attributes of those describe the whole site. */
export function parseContent(html: string): Document {
  const document = parseHtml(html);
  const [head, body] = (document.root.children[0] as Element).children as Element[];
  return Object.assign(document, { root: new Element("body").adopt(head.children.concat(body.children)) });
}
