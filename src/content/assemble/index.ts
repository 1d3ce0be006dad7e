// The first stage: it puts together the page that a browser would show.

import { Hint } from "../hints.js";
import { parseContent } from "../parse/index.js";
import { Trait } from "../tags.js";
import { anchorOf, type Document, type Element, isElement, MAX_DEPTH, type Node, textOf } from "../tree.js";
import { decodeEmails, EMAIL_DECODER } from "./emails.js";
import { fillSlots, type Grafts, graft, streamedParts } from "./grafts.js";
import { useFallbackImage, useRealSource } from "./images.js";
import { applyStyles } from "./styles.js";

export interface AssembledPage extends Document {
  /** The first element with each id. */
  readonly ids: ReadonlyMap<string, Element>;
  /** The attributes of each `<meta>`, and the text of each JSON-LD script. */
  readonly metas: (readonly string[])[];
  readonly linkedData: string[];
  /** The address of each other script, or the start of its text. */
  readonly scripts: string[];
  readonly html: string;
}

/** A longer script is a program, and not the settings of one. */
const MAX_SCRIPT_LENGTH = 3000;

/** With scripts on, the content of a `<noscript>` is text to the parser. Without inner ones, no part of it is parsed again. */
function parseFallback(noscript: Element): void {
  noscript.adopt(
    parseContent(`<!doctype html><body>${textOf(noscript).replace(/<noscript/gi, "<span")}`).root.children,
  );
}

export function assemble(document: Document, html: string): AssembledPage {
  const ids = new Map<string, Element>();
  const { root, baseHref, language, hasTemplates, isCut } = document;
  const page: AssembledPage = {
    root,
    baseHref,
    language,
    hasTemplates,
    isCut,
    ids,
    metas: [],
    linkedData: [],
    scripts: [],
    html,
  };
  const grafts: Grafts = hasTemplates ? streamedParts(root, html) : new Map();
  const sheets: string[] = [];

  function addScript(script: Element): void {
    if (script.attribute("type") === "application/ld+json") page.linkedData.push(textOf(script));
    else page.scripts.push(script.attribute("src") ?? textOf(script).slice(0, MAX_SCRIPT_LENGTH));
  }

  function visit(parent: Element, depth: number): void {
    if (hasTemplates) fillSlots(parent, grafts);
    if (grafts.size > 0) graft(parent, grafts);
    // A graft can make the tree deeper than the parser lets it be.
    if (depth >= MAX_DEPTH) parent.children = [textOf(parent)];
    const { children } = parent;
    for (let index = 0; index < children.length; index++) {
      const child: Node = children[index];
      if (!isElement(child)) continue;
      if (parent.has(Hint.boxes)) child.hints |= Hint.box;
      if (!child.is(Trait.assembled) && !hasTemplates) continue;
      const id = anchorOf(child);
      if (id !== undefined && !ids.has(id)) ids.set(id, child);
      if (child.name === "noscript" && !child.is(Trait.svg | Trait.math)) parseFallback(child);
      if (child.name === "img") useRealSource(child);
      else if (child.name === "meta") page.metas.push(child.attributes);
      else if (child.name === "script") addScript(child);
      else if (child.name === "style") sheets.push(textOf(child));
      else if (child.children.length > 0) visit(child, depth + 1);
      if (child.name === "noscript") useFallbackImage(child, children, index);
    }
  }
  visit(root, 0);
  applyStyles(root, sheets);
  if (page.scripts.some((script) => script.endsWith(EMAIL_DECODER))) decodeEmails(root);
  return page;
}
