// Markdown only counts in digits, whereas a text may refer to "item (b)".

import { type Element, isElement, type Node } from "../tree.js";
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

function typeOf(list: Element): string {
  const [, size, kind] =
    /\b(lower|upper)-?(alpha|latin|roman)\b/.exec(`${list.attribute("style")} ${list.attribute("class")}`) ?? [];
  const type = kind === "roman" ? "i" : "a";
  return kind ? (size === "upper" ? type.toUpperCase() : type) : (list.attribute("type") ?? "");
}

/** Returns the element that has the first line of an item. */
function firstLineOf(item: Element): Element {
  const first = item.children.find((node: Node) => isElement(node) || node.trim() !== "");
  return first && isElement(first) && (first.name === "p" || first.name === "div") ? firstLineOf(first) : item;
}

/** Turns a list that counts in letters or in Roman numerals into one with bullets, whose items start with their marks. */
export function recogniseLetteredList(list: Element): void {
  // The items of a list without marks carry their own numbers, which need not count from 1.
  const first = list.children.find(isElement);
  if (/list-style(-type)? ?: ?none/.test(list.attribute("style") ?? "") && first && /[\d(]/.test(edgeOf(first, 0)))
    list.become("ul");
  const type = typeOf(list);
  if (!/^[ai]$/i.test(type)) return;
  const items = list.children.filter(isElement).filter(({ name }) => name === "li");
  const step = list.attribute("reversed") === undefined ? 1 : -1;
  let number = Number.parseInt(list.attribute("start") ?? "", 10) || (step === 1 ? 1 : items.length);
  for (const item of items) {
    number = Number.parseInt(item.attribute("value") ?? "", 10) || number;
    const mark = (number <= MAX_ROMAN && (/i/i.test(type) ? roman : letters)(number)) || `${number}`;
    const line = firstLineOf(item);
    line.children = [`${type < "a" ? mark.toUpperCase() : mark}. `, ...line.children];
    number += step;
  }
  list.become("ul");
}
