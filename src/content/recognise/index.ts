// The second stage: it turns the many ways to write code, formulas, tabs and notes into one plain form each.

import type { AssembledPage } from "../assemble/index.js";
import { Hint } from "../hints.js";
import { Trait } from "../tags.js";
import { anchorOf, type Element, isHeading } from "../tree.js";
import { recogniseAdmonition } from "./admonitions.js";
import { recogniseCode, recogniseCodeFrame, recogniseCodeTable, splitCodeVariants } from "./code.js";
import { chooseCopy, recogniseEmbed, recogniseIcon, recognisePermalink, unlinkHeading } from "./decoration.js";
import { Footnotes } from "./footnotes.js";
import { recogniseMathMl, recogniseTex, splitTex, texDelimiters } from "./formulas.js";
import { recogniseScript, separateBoxes } from "./inline.js";
import { recogniseFoldedPanel, recogniseTabs, recogniseToggle } from "./panels.js";
import { recogniseAriaTable, recogniseFlatGrid } from "./tables.js";

const isPlainSpan = (span: Element): boolean =>
  span.name === "span" &&
  span.hints === 0 &&
  span.children.length === 1 &&
  typeof span.children[0] === "string" &&
  !anchorOf(span);

/**
 * Afterwards, code is a `pre` with one text, a `language` and a `title`. A formula is a `#formula` that holds TeX. The label
 * of a panel is a `dt`, an admonition is a `blockquote`, and an embed is a link. A footnote is a `#note`, which a
 * `#noteref` with the same `label` refers to. It returns those notes.
 */
export function recognise({ root, ids, scripts }: AssembledPage): Element[] {
  const footnotes = new Footnotes(ids);
  const delimiters = texDelimiters(scripts);
  const blocks: Element[] = [];

  /** Returns whether the content of the element is still to be visited. */
  function enter(element: Element, index: number): boolean {
    if (element.hints !== 0) {
      if (element.has(Hint.formula) && recogniseTex(element)) return false;
      if (element.has(Hint.tabs)) recogniseTabs(element, ids);
      if (element.has(Hint.hidden) && element.isBlock) recogniseFoldedPanel(element, index);
      if (element.has(Hint.table)) recogniseAriaTable(element);
      if (element.has(Hint.eyeOnly | Hint.readerOnly)) chooseCopy(element, index);
      // A style sheet takes text for screen readers out of its line, which makes it a block to the browser.
      if (element.has(Hint.block) && !element.has(Hint.readerOnly) && element.name === "span") element.isBlock = true;
    }
    if (element.name === "button" || element.has(Hint.toggle)) recogniseToggle(element, index, ids);
    if (element.name === "table") recogniseCodeTable(element);
    if (element.name === "pre") splitCodeVariants(element);
    if (element.is(Trait.preformatted) || element.has(Hint.diagram)) {
      if (recogniseCode(element)) blocks.push(element);
      return false;
    }
    switch (element.name) {
      case "a":
        if (!footnotes.addReference(element)) recognisePermalink(element);
        return true;
      case "math":
        recogniseMathMl(element);
        return false;
      case "#formula":
        return false;
      case "script":
        recogniseTex(element, index);
        return false;
      case "audio":
      case "embed":
      case "iframe":
      case "object":
      case "video":
        recogniseEmbed(element);
        return true;
      case "rp":
      case "rt":
      case "rtc":
        // A reading stands above its word, and in a line of text it would split the word.
        element.clear();
        return false;
      default:
        return element.name !== "svg" && element.name !== "style" && element.name !== "template";
    }
  }

  function visit(parent: Element, inCode: boolean): void {
    if (delimiters && !inCode) splitTex(parent, delimiters);
    const { children } = parent;
    for (let index = 0; index < children.length; index++) {
      const child = children[index];
      if (typeof child === "string" || !enter(child, index)) continue;
      if (child.children.length > 0) visit(child, inCode || child.name === "code");
      // Most elements of a reference are the spans that color its names, and no later stage needs them.
      if ((inCode || (child.name === parent.name && children.length === 1)) && isPlainSpan(child))
        children[index] = child.children[0];
      else if (child.name === "sup" || child.name === "sub") recogniseScript(child, children[index + 1]);
      else if (child.name === "td" || child.name === "th") recogniseIcon(child);
      else if (child.has(Hint.admonition)) recogniseAdmonition(child);
      else if (isHeading(child)) unlinkHeading(child);
    }
    if (children.length < 2 || inCode) return;
    separateBoxes(parent);
    if (parent.name === "div") recogniseFlatGrid(parent);
  }

  visit(root, false);
  for (const block of blocks) recogniseCodeFrame(block);
  return footnotes.finish();
}
