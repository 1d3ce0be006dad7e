// Gives each list its items as children, and keeps the marks that Markdown lacks, because a text may refer to "item (b)".

import { isItem, itemNumbers } from "../list-numbers.js";
import { Element, isElement, isShown, labelOf, type Node, neighbor } from "../tree.js";
import { edgeOf } from "./inline.js";

const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});
const MAX_ROMAN = 3999;

function roman(number: number): string {
  const [sign, value] = ROMAN.find(([, one]) => one <= number) ?? [];
  return value ? sign + roman(number - value) : "";
}

const letters = (number: number): string =>
  number > 0 ? letters(Math.floor((number - 1) / 26)) + String.fromCharCode(97 + ((number - 1) % 26)) : "";

/** Returns the `type` of a list or an item, or the one that its style stands for. */
function typeOf(element: Element): string | undefined {
  if (element.attributes.length === 0) return undefined;
  const [, size, kind] =
    /\b(lower|upper)-?(alpha|latin|roman)\b/.exec(`${element.attribute("style")} ${element.attribute("class")}`) ?? [];
  const type = kind === "roman" ? "i" : "a";
  return kind ? (size === "upper" ? type.toUpperCase() : type) : element.attribute("type");
}

function markOf(number: number, type = "1"): string {
  const mark =
    (/^[ai]$/i.test(type) && number <= MAX_ROMAN && (/i/i.test(type) ? roman : letters)(number)) || `${number}`;
  return type < "a" ? mark.toUpperCase() : mark;
}

/** Returns the element that has the first line of an item. */
function firstLineOf(item: Element): Element {
  const first = item.children.find(isShown);
  return first && isElement(first) && (first.name === "p" || first.name === "div") ? firstLineOf(first) : item;
}

const isList = (node: Node): boolean => isElement(node) && (node.name === "ol" || node.name === "ul");
const isStray = (node: Node): node is Element => isElement(node) && node.name !== "li";

/** Moves a link or a box that lies around items into each of them, and an inner list into the item before it. */
function gatherItems(list: Element): void {
  const children: Node[] = [];
  for (const child of list.children) {
    const last = neighbor(children, children.length, -1);
    const inner = isStray(child) ? child.children.filter(isShown) : [];
    if (isList(child) && last && isItem(last)) last.append(child);
    else if (!isStray(child) || isList(child) || inner.length === 0 || !inner.every(isItem)) children.push(child);
    else
      for (const item of inner) {
        item.become("div", item.attributes);
        const value = item.attribute("value");
        children.push(new Element("li", value ? ["value", value] : []).adopt([child.copy().adopt([item])]));
      }
  }
  list.adopt(children);
}

/** Turns a list that Markdown cannot count, as in letters or below zero, into bullets that start with the page's marks. */
function spellMarks(list: Element): void {
  const numbers = [...itemNumbers(list)];
  const type = typeOf(list);
  const marks = numbers.map(([item, number]) => markOf(number, typeOf(item) ?? type));
  if (marks.every((mark) => /^\d/.test(mark))) return;
  for (const [at, [item]] of numbers.entries()) {
    const line = firstLineOf(item);
    line.children = [`${marks[at]}. `, ...line.children];
  }
  list.become("ul");
}

const LIST_STYLE = /list-style(?:-type)? ?: ?(none|decimal|lower|upper)/;

function removeBullet(item: Element): void {
  const first = item.children.find(isShown);
  if (first && isElement(first) && /^[•◦▪∙]$/.test(labelOf(first) ?? "")) first.clear();
}

export function recogniseList(list: Element): void {
  if (list.children.some(isStray)) gatherItems(list);
  const first = list.children.find(isElement);
  const style =
    LIST_STYLE.exec(first?.attribute("style") ?? "")?.[1] ?? LIST_STYLE.exec(list.attribute("style") ?? "")?.[1];
  if (style === "none") for (const item of list.children.filter(isItem)) removeBullet(item);
  // The items of a list without marks carry their own numbers, which need not count from 1.
  if (style === "none" && first && /[\d(]/.test(edgeOf(first, 0))) list.become("ul");
  else if (style && style !== "none") list.become("ol", list.attributes);
  if (list.name === "ol") spellMarks(list);
}
