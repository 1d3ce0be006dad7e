// The labels of a page's widgets, and what is left at its end once they are gone.

import { classesOf } from "../hints.js";
import { type Element, findOutermost, isElement, isHeading, labelOf } from "../tree.js";
import { standsAlone } from "./controls.js";
import { holdsMark, Mark } from "./markup.js";
import { drop, MIN_SENTENCE_SIZE } from "./measures.js";
import { isLine } from "./shapes.js";

const STOCK_LABEL =
  /^\W*(loading(\.{3}|…)|back to( \w+){1,2}|(scroll|go) to top|skip to( \w+){1,2}|(was|is) this \w+ (helpful|useful)|share this( \w+)?|link copied)\W*$/i;

/** Whether a link, a heading or a message is one that any site's widgets have, and stands in no sentence. */
export const isStockLabel = (part: Element): boolean =>
  part.size < MIN_SENTENCE_SIZE && STOCK_LABEL.test(labelOf(part) ?? "") && standsAlone(part);

function lastLineOf(part: Element): Element | undefined {
  if (isLine(part)) return part;
  const last = part.children.findLast((node) =>
    isElement(node) ? node.size > 0 || holdsMark(node, Mark.image) : node.trim(),
  );
  return last !== undefined && isElement(last) && !/^(table|figure|blockquote|pre)$/.test(last.name)
    ? lastLineOf(last)
    : undefined;
}

/** The widget after such a heading was dropped, and its box is empty. */
function headsNothing(line: Element): boolean {
  if (!isHeading(line) || line.name === "h1" || line.linkSize > 0 || line.size > MIN_SENTENCE_SIZE) return false;
  let box = line;
  while (box.parent?.size === line.size && box.parent.children.findLast(isElement) === box) box = box.parent;
  return box.parent?.children.findLast(isElement) !== box && !/\d/.test(labelOf(line) ?? "");
}

const isCopyright = (line: Element): boolean =>
  /^copyright ©|^© ?\d{4}|all rights reserved\W*$/i.test(labelOf(line) ?? "");

/** No page ends in more leftovers than this, unless its lines are marked up as headings. */
const MAX_LEFTOVERS = 3;

/** Drops the headings of nothing and the notice of copyright at the end of the content. */
export function dropLeftovers(parts: readonly Element[], isKept: (part: Element) => boolean): void {
  for (let count = 0; count < MAX_LEFTOVERS; count++) {
    const part = parts.findLast(({ size }) => size > 0);
    const line = part && lastLineOf(part);
    if (!line || isKept(line) || !(headsNothing(line) || isCopyright(line))) return;
    drop(line);
  }
}

/** The links to the previous and the next page have no more text than this with their titles, and their labels no more than that. */
const MAX_PAGER_SIZE = 300;
const MAX_PAGER_LABELS_SIZE = 40;
/** A pager is among this many last parts of the box with the text. */
const MAX_LAST_PARTS = 3;
const PAGER_CLASS = /^pager$|(^|-)prev(ious)?-?next(-|$)/;
const STEP = /^[←«‹]? ?(prev(ious)?|next|older|newer) (page|post|article|chapter|entry)\b|^[←«‹] ?prev(ious)?\b/i;

const isStep = (link: Element): boolean =>
  /\b(prev|next)\b/.test(link.attribute("rel") ?? "") || STEP.test(labelOf(link) ?? "");

function isPager(part: Element): boolean {
  const { isBlock, size, linkSize } = part;
  if (!isBlock || linkSize === 0 || size > MAX_PAGER_SIZE || size - linkSize > MAX_PAGER_LABELS_SIZE) return false;
  if (classesOf(part).some((name) => PAGER_CLASS.test(name))) return true;
  const links = findOutermost(part, ({ name, size }) => name === "a" && size > 0);
  return size === linkSize && links.length > 0 && links.every(isStep) && part.name !== "li" && !isHeading(part);
}

/** Returns the links to the neighboring pages at the end of a text. Their titles would read as a part of it. */
export function pagersIn(box: Element): Element[] {
  const parts = box.children.filter((child): child is Element => isElement(child) && child.size > 0);
  return parts.slice(-MAX_LAST_PARTS).flatMap((part) => {
    if (isPager(part)) return [part];
    if (part.linkSize === 0 || part.name === "table") return [];
    return part.size <= 2 * MAX_PAGER_SIZE || part.size > box.size / 2 ? pagersIn(part) : [];
  });
}
