// What a page repeats within itself. Values and states are never among it, because each belongs to its own item.

import { type Element, isCode, isElement, labelOf, lineage, type Node, textOf } from "../tree.js";
import { hasPrice, linesIn } from "./boilerplate.js";
import { hasMark, holdsMark, kindOf, Mark } from "./markup.js";
import { firstWith, MIN_SENTENCE_SIZE, partsHolding } from "./measures.js";
import { wordsOf } from "./words.js";

/** A shorter text may well be true of two items, unless it has a heading of its own or directly follows itself. */
const MIN_COPY_SIZE = 200;
/** Items are marked up alike, so a sentence of this size in two kinds of element is one statement, made twice. */
const MIN_RESTATED_SIZE = 60;
/** A text is compared with this many earlier ones of its size, which keeps the cost linear. */
const MAX_COMPARISONS = 4;
/** A shorter text for one size of screen may be a state, such as "Yes". */
const MIN_VARIANT_SIZE = 8;
/** The layouts for two sizes of screen lie within this much text of each other, plus a few times their own. */
const MAX_VARIANT_DISTANCE = 1000;
const ACTION = /^(read|learn|view|see|show|shop|buy|add|get|more|details|compare|quick|continue|reply|quote|share)\b/i;
const PRICE_LABEL = /(regular|sale|current) price/gi;
const MIN_LABEL_COUNT = 3;
const MAX_CAPTION_SIBLINGS = 16;

/** Tables, definitions and code repeat themselves on purpose. */
const isReference = (element: Element): boolean => hasMark(element, Mark.reference);

function isCopy(part: Element, original: Element, isAdjacent: boolean): boolean {
  if (part.size >= MIN_COPY_SIZE || (holdsMark(part, Mark.heading) && !hasMark(part, Mark.heading))) return true;
  if (isAdjacent && (part.name === "div" || hasMark(part.parent as Element, Mark.variant))) return true;
  return part.size >= MIN_RESTATED_SIZE && part.name !== "li" && kindOf(part) !== kindOf(original);
}

/** Returns the later copies of long texts, which layouts for several screen sizes and quoted replies produce. */
export function copiesIn(root: Element): Element[] {
  const [copies, bySize, texts] = [[] as Element[], new Map<number, Element[]>(), new Map<Element, string>()];
  // A text is only read once another of its size has come up.
  const textIn = (part: Element): string => {
    if (!texts.has(part)) texts.set(part, textOf(part).replace(/\s+/g, ""));
    return texts.get(part) as string;
  };
  const visit = (parent: Element): void => {
    let previous: Element | undefined;
    for (const child of parent.children) {
      if (!isElement(child) || child.size === 0) continue;
      const before = previous;
      previous = child;
      if (child.size < MIN_SENTENCE_SIZE || isReference(child)) continue;
      const earlier = child.isBlock && child.size < parent.size ? (bySize.get(child.size) ?? []) : undefined;
      const original = earlier?.find((other) => textIn(other) === textIn(child));
      if (original && isCopy(child, original, original === before)) copies.push(child);
      else visit(child);
      if (earlier) bySize.set(child.size, [child, ...earlier.slice(0, MAX_COMPARISONS)]);
    }
  };
  if (!firstWith(root, Mark.reference, ({ name }) => name === "pre")) visit(root);
  return copies;
}

/** Returns the parts for one size of screen that have no text beyond what the page has just shown for another. */
export function variantsIn(root: Element): Element[] {
  const copies: Element[] = [];
  /** Where each text was last seen, and the class of the variant that it was in. Another item has the same class. */
  const seen = new Map<string, { at: number; variant: string | undefined }>();
  let at = 0;
  const isSeen = (node: Node, variant: string, from: number): boolean => {
    if (isElement(node)) return node.children.every((child) => isSeen(child, variant, from));
    const text = node.trim();
    const last = seen.get(text);
    return text === "" || (last !== undefined && last.at >= from && last.variant !== variant);
  };
  const visit = (parent: Element, variant: string | undefined): void => {
    for (const child of parent.children) {
      if (!isElement(child)) {
        const text = child.trim();
        at += text.length;
        if (text !== "") seen.set(text, { at, variant });
      } else if (child.size > 0 && !isCode(child)) {
        const own = hasMark(child, Mark.variant) && child.name !== "td" ? child.attribute("class") : undefined;
        const from = at - MAX_VARIANT_DISTANCE - 4 * child.size;
        if (own && child.size >= MIN_VARIANT_SIZE && isSeen(child, own, from)) copies.push(child);
        else visit(child, own ?? variant);
      }
    }
  };
  if (firstWith(root, Mark.variant)) visit(root, undefined);
  return copies;
}

/** Returns the links that every item has, such as "Read more", and the captions that screen readers get with each. */
export function recurringLabelsIn(root: Element): Element[] {
  // Beside an icon, such a text says what the icon does, as "Not included" for a cross.
  const hasIcon = ({ children }: Element) =>
    children.length > MAX_CAPTION_SIBLINGS || children.some((icon) => isElement(icon) && icon.size === 0);
  const isCaption = (part: Element) =>
    hasMark(part, Mark.readerOnly) && part.size < (part.parent as Element).size && !hasIcon(part.parent as Element);
  const isAction = (part: Element) =>
    part.name === "a" && part.parent?.size === part.size && ACTION.test(labelOf(part) ?? "");
  const groups = new Map<string, Element[]>();
  const isFound = (part: Element) => isReference(part) || isCaption(part) || isAction(part);
  for (const part of partsHolding(root, Mark.link | Mark.readerOnly, isFound)) {
    const text = isReference(part) ? "" : labelOf(part);
    if (text && !/\d/.test(text) && !groups.get(text)?.push(part)) groups.set(text, [part]);
  }
  return [...groups.values()].filter((parts) => parts.length >= MIN_LABEL_COUNT).flat();
}

const lettersOf = (part: Element): string => wordsOf(textOf(part)).join("");

/** Returns the lines of a page about one product that say its name or a sentence again, for another layout. */
export function restatementsIn(lines: Element[], title: Element | undefined): Element[] {
  const [name, titleAt] = [title && lettersOf(title), lines.indexOf(title as Element)];
  const places = new Map<string, string>();
  return lines.filter((line, at) => {
    // Further down, the name may head the product's column in a comparison.
    if ((line.name === "h1" || at < titleAt) && lettersOf(line) === name) return true;
    if (line.size < MIN_SENTENCE_SIZE || line.name === "li" || !/[.!?。]$/.test(textOf(line).trimEnd())) return false;
    // The variants and the columns of a comparison are marked up alike.
    const [text, place] = [lettersOf(line), `${kindOf(line.parent as Element)} ${kindOf(line)}`];
    if (!places.has(text)) places.set(text, place);
    return places.get(text) !== place;
  });
}

/** Returns the lines in which an item of a list says its name or its price again, as themes do for each layout and state. */
export function restatementsInItem(item: Element): Element[] {
  if (item.name === "tr") return [];
  const name = firstWith(item, Mark.heading);
  let amounts: string | undefined;
  return linesIn(item).filter((line) => {
    if (name && line !== name && line.size === name.size && !lineage(name).has(line) && !lineage(line).has(name))
      if (lettersOf(line) === lettersOf(name)) return true;
    const [before, text] = [amounts, textOf(line)];
    const isPrice = hasPrice(line) && !/\p{L}{4}/u.test(text.replace(PRICE_LABEL, ""));
    const numbers = (isPrice && text.match(/\d[\d.,]*/g)) || [];
    amounts = [...new Set(numbers)].join(" ");
    // Two columns may have the same amount. The line for a sale that is not on has it twice, or has both labels.
    return (
      isPrice &&
      amounts === before &&
      (numbers.length > new Set(numbers).size || (text.match(PRICE_LABEL)?.length ?? 0) > 1)
    );
  });
}
