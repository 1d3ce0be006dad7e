// What a page repeats within itself. Values and states are never among it, because each belongs to its own item.

import { Hint } from "../hints.js";
import { type Element, find, findOutermost, isCode, isElement, isHeading, labelOf, textOf } from "../tree.js";

/** A shorter text may well be true of two items, unless it has a heading of its own or directly follows itself. */
const MIN_COPY_SIZE = 200;
const MIN_TITLED_COPY_SIZE = 30;
const ACTION = /^(read|learn|view|see|show|shop|buy|add|get|more|details|compare|quick|continue|reply|quote|share)\b/i;
/** A text is compared with this many earlier ones of its size, which keeps the cost linear. */
const MAX_COMPARISONS = 4;
const MIN_LABEL_COUNT = 3;
const MAX_CAPTION_SIBLINGS = 16;

/** Tables, definitions and code repeat themselves on purpose. */
const isReference = (element: Element): boolean => element.name === "table" || element.name === "dl" || isCode(element);

/** Returns the later copies of long texts, which layouts for several screen sizes and quoted replies produce. */
export function copiesIn(root: Element): Set<Element> {
  const [copies, bySize] = [new Set<Element>(), new Map<number, string[]>()];
  const visit = (parent: Element): void => {
    let previous = "";
    for (const child of parent.children) {
      if (!isElement(child) || child.size === 0) continue;
      const before = previous;
      previous = "";
      if (child.size < MIN_TITLED_COPY_SIZE || isReference(child)) continue;
      const earlier = bySize.get(child.size) ?? [];
      const text = child.isBlock && child.size < parent.size ? textOf(child).replace(/\s+/g, "") : "";
      previous = text;
      const isCopy = text !== "" && earlier.includes(text);
      if (
        isCopy &&
        (child.size >= MIN_COPY_SIZE || (text === before && child.name === "div") || find(child, isHeading))
      )
        copies.add(child);
      else visit(child);
      if (text) bySize.set(child.size, [text, ...earlier.slice(0, MAX_COMPARISONS)]);
    }
  };
  if (!find(root, ({ name }) => name === "pre")) visit(root);
  return copies;
}

/** Returns the links that every item has, such as "Read more", and the captions that screen readers get with each. */
export function recurringLabelsIn(root: Element): Set<Element> {
  // Beside an icon, such a text says what the icon does, as "Not included" for a cross.
  const hasIcon = ({ children }: Element) =>
    children.length > MAX_CAPTION_SIBLINGS || children.some((icon) => isElement(icon) && icon.size === 0);
  const isCaption = (part: Element) =>
    part.has(Hint.readerOnly) && part.size < (part.parent as Element).size && !hasIcon(part.parent as Element);
  const isLabel = (part: Element) =>
    part.size > 0 &&
    (isCaption(part) || (part.name === "a" && part.parent?.size === part.size && ACTION.test(labelOf(part) ?? "")));
  const groups = new Map<string, Element[]>();
  for (const part of findOutermost(root, (inner) => isReference(inner) || isLabel(inner))) {
    const text = isReference(part) ? "" : labelOf(part);
    if (text && !/\d/.test(text) && !groups.get(text)?.push(part)) groups.set(text, [part]);
  }
  return new Set([...groups.values()].filter((parts) => parts.length >= MIN_LABEL_COUNT).flat());
}
