// The frame around a block of code, with its title, its badge and its buttons.

import { classesOf, Hint } from "../../hints.js";
import { type Element, find, isElement, labelOf } from "../../tree.js";
import { declaredLanguage, NO_LANGUAGE } from "./language.js";
import { isGutter, isPre } from "./reader.js";

/** A highlighter puts at most this many wrappers around a block, those of a table for its line numbers included. */
const MAX_WRAPPERS = 7;
const MAX_FRAME_NODES = 16;

/** Returns the elements around a block that hold nothing else but a few labels, from the inside out. */
function wrappersOf(pre: Element): Element[] {
  const wrappers: Element[] = [];
  for (let inner = pre; inner.parent && wrappers.length < MAX_WRAPPERS; inner = inner.parent) {
    const { name, children } = inner.parent;
    if (!/^(div|figure|span|code|table|tbody|tr|td|\w+-.*)$/.test(name) || children.length > MAX_FRAME_NODES) break;
    const isLabel = (other: Element) =>
      other === inner || isGutter(other) || (labelOf(other) !== undefined && !isPre(other) && !find(other, isPre));
    if (!children.filter(isElement).every(isLabel)) break;
    wrappers.push(inner.parent);
  }
  return wrappers;
}

/** Takes the language and the title from the frame around a block, and drops its badge, gutter and buttons. */
export function recogniseCodeFrame(pre: Element): void {
  const wrappers = wrappersOf(pre);
  const declared = pre.attribute("language") ?? wrappers.map(declaredLanguage).find(Boolean);
  let language = NO_LANGUAGE.test(declared ?? "") ? "" : declared;
  let title = pre.attribute("title");
  const frames = wrappers.slice(0, wrappers.findLastIndex((one) => one.has(Hint.code) || one.name === "figure") + 1);
  const isPart = (part: Element) => part === pre || wrappers.includes(part);
  const sort = (part: Element): void => {
    if (isPart(part)) return;
    if (part.name === "button" || part.has(Hint.readerOnly | Hint.decoration) || isGutter(part)) part.clear();
    const isBadge = classesOf(part).some((name) => /(^|-)lang(uage)?(-label|-name|-badge)?$/.test(name));
    // A caption with a link is a sentence about the code.
    if (part.name === "dt" || (part.name === "a" && labelOf(part))) return;
    for (const inner of part.children.filter(isElement)) sort(inner);
    const text = labelOf(part);
    if (!text || find(part, (inner) => inner.name === "#formula" || (inner.name === "a" && labelOf(inner) !== "")))
      return;
    if (text.toLowerCase() === declared || (isBadge && /^[\w+#.-]+$/.test(text))) language ??= text.toLowerCase();
    else if (!title && !/^h\d$/.test(part.name) && (part.has(Hint.title) || part.name === "figcaption")) title = text;
    else if (!/^cop(y|ied)( code| to clipboard)?!?$/i.test(text)) return;
    part.clear();
  };
  for (const frame of frames) for (const part of frame.children.filter(isElement)) sort(part);
  // Line numbers may lie beside a block in a wrapper that no class calls its frame.
  for (const part of frames.length === 0 ? (wrappers[0]?.children.filter(isElement) ?? []) : [])
    if (part !== pre && isGutter(part) && labelOf(part) !== "") part.clear();
  // A sign beside a block warns of something, such as that the example does not compile.
  const sign = wrappers[0]?.children.filter(isElement).find((part) => part.attribute("title") && labelOf(part) === "ⓘ");
  if (sign && !title) {
    title = sign.attribute("title");
    sign.clear();
  }
  if (NO_LANGUAGE.test(language ?? "")) language = "";
  pre.attributes = ["language", language ?? "", "title", title ?? "", ...pre.attributes];
}
