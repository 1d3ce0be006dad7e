// Code without a `<pre>`.

import { Hint } from "../../hints.js";
import { anchorOf, type Element, find, isElement, isWords, labelOf, textOf } from "../../tree.js";
import { declaredLanguage } from "./language.js";
import { isPre } from "./reader.js";

/** A blank line holds a space so that it keeps its height, and a line break beside its tags only lays the markup out. */
function trimLine(line: Element): void {
  const { children } = line;
  if (children.length === 1 && /^[ \xa0\n]$/.test(labelOf(line) ? "" : textOf(line))) line.children = [];
  else line.children = children.filter((node, at) => node !== "\n" || (at > 0 && at < children.length - 1));
}

/** Recognises code that a style sheet lays out in lines, without a `<pre>`. */
export function recogniseLooseCode(block: Element): void {
  const { name, children } = block;
  if (name === "div") {
    const lines = children.filter((child) => isElement(child) && child.name === "div" && child.has(Hint.line));
    // An icon to copy or download the code may come first.
    const parts =
      lines.length > 0
        ? children.filter(isElement).filter((part) => part.has(Hint.line) || isWords(labelOf(part) ?? "a"))
        : [];
    const isLines = lines.length > 0 && block.has(Hint.code) && parts[0] === lines[0] && !children.some(isWords);
    // What follows the lines is the text of their tooltips, each with an id by which a script finds it.
    const isTooltip = (part: Element) => part.has(Hint.line) || (part.name === "div" && anchorOf(part));
    if (isLines && parts.every(isTooltip) && !find(block, isPre)) {
      for (const line of lines as Element[]) trimLine(line);
      block.become("pre", block.attributes, lines);
      return;
    }
  }
  if (name !== "div" && name !== "code" && name !== "textarea") return;
  const isNamed = /code-?block/i.test(block.attribute("class") ?? "") && declaredLanguage(block) !== undefined;
  const isMonospace =
    block.has(Hint.spaced) && /mono|courier/i.test(`${block.attribute("style")} ${block.attribute("class")}`);
  const standsAlone =
    name === "code" &&
    block.parent?.name === "div" &&
    block.parent.children.length <= 3 &&
    !block.parent.children.some(isWords);
  const isBlock = name === "div" ? isNamed || isMonospace : name === "textarea" || block.has(Hint.block) || standsAlone;
  if (!isBlock || find(block, (inner) => inner.isBlock)) return;
  if (block.has(Hint.block) || isNamed || textOf(block).trim().includes("\n")) block.become("pre", block.attributes);
}
