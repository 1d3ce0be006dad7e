// The number that a browser shows beside each item of an ordered list, which HTML calls its ordinal value.

import { Hint } from "./hints.js";
import { type Element, isElement, type Node } from "./tree.js";

/** Markdown allows nine digits. */
const MAX_NUMBER = 1e8;

export const isItem = (node: Node): node is Element => isElement(node) && node.name === "li";

function numberIn(element: Element, attribute: string): number | undefined {
  const number = Number.parseInt(element.attribute(attribute) ?? "", 10);
  return Math.abs(number) < MAX_NUMBER ? number : undefined;
}

export function itemNumbers(list: Element): Map<Element, number> {
  const items = list.children.filter(isItem).filter((item) => !item.has(Hint.hidden) || item.has(Hint.panel));
  const step = list.attribute("reversed") === undefined ? 1 : -1;
  let number = (numberIn(list, "start") ?? (step === 1 ? 1 : items.length)) - step;
  return new Map(
    items.map((item) => {
      number = numberIn(item, "value") ?? number + step;
      return [item, number];
    }),
  );
}
