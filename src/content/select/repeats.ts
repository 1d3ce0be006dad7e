// What a page repeats within itself. Values and states are never among it, because each belongs to its own item.

import { type Element, find, findOutermost, isCode, isElement, labelOf, lineage, type Node, textOf } from "../tree.js";
import { standsAlone } from "./controls.js";
import { hasMark, holdsMark, kindOf, Mark } from "./markup.js";
import { firstWith, MIN_SENTENCE_SIZE, partsHolding, textSize } from "./measures.js";
import { hasCode, hasPrice, linesIn } from "./shapes.js";
import { firstTextOf, lettersOf } from "./words.js";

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
  const parent = part.parent as Element;
  if (part.size >= MIN_COPY_SIZE || (holdsMark(part, Mark.heading) && !hasMark(part, Mark.heading))) return true;
  if (isAdjacent && (part.name === "div" || hasMark(parent, Mark.variant))) return true;
  if (part.name === "li") return false;
  if (isAdjacent && parent !== original.parent && !hasMark(parent, Mark.quote)) return true;
  if (part.size < MIN_RESTATED_SIZE) return false;
  // Variants and the columns of a comparison are marked up alike, and a second layout is not.
  if (kindOf(parent) !== kindOf(original.parent as Element) && /[.!?。]$/.test(textOf(part).trimEnd())) return true;
  // A carousel that loops has copies of its slides at either end.
  return kindOf(part) !== kindOf(original) || [...lineage(part)].some((outer) => hasMark(outer, Mark.carousel));
}

/** A block with its first letter, and the place where it or its last copy ends. */
type Block = { readonly part: Element; readonly letter: string; end: number; text?: string };

/** A text is only read once another with its size and its first letter has come up. */
function textIn(block: Block): string {
  block.text ??= textOf(block.part).replace(/\s+/g, "");
  return block.text;
}

/** Returns the later copies of long texts, which layouts for several screen sizes and quoted replies produce. */
export function copiesIn(root: Element): Element[] {
  const [copies, bySize] = [[] as Element[], new Map<number, Block[]>()];
  const visit = (parent: Element, from: number): void => {
    let end = from;
    for (const part of parent.children) {
      end += isElement(part) ? part.size : textSize(part);
      if (!isElement(part) || part.size < MIN_SENTENCE_SIZE || isReference(part)) continue;
      const block =
        part.isBlock && part.size < parent.size ? { part, letter: firstTextOf(part).charAt(0), end } : undefined;
      const [start, earlier] = [end - part.size, bySize.get(part.size) ?? []];
      const original = earlier.find((other) => block?.letter === other.letter && textIn(other) === textIn(block));
      if (original && isCopy(part, original.part, original.end === start)) {
        copies.push(part);
        original.end = end;
        continue;
      }
      if (part.name !== "p") visit(part, start);
      if (block) bySize.set(part.size, [block, ...earlier.slice(0, MAX_COMPARISONS)]);
    }
  };
  if (!hasCode(root)) visit(root, 0);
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

export const isAction = (part: Element): boolean =>
  part.name === "a" && part.size < MIN_SENTENCE_SIZE && standsAlone(part) && ACTION.test(labelOf(part) ?? "");

/** Returns the links that every item has, such as "Read more", and the captions that screen readers get with each. */
export function recurringLabelsIn(root: Element): Element[] {
  // Beside an icon, such a text says what the icon does, as "Not included" for a cross.
  const hasIcon = ({ children }: Element) =>
    children.length > MAX_CAPTION_SIBLINGS || children.some((icon) => isElement(icon) && icon.size === 0);
  const isCaption = (part: Element) =>
    hasMark(part, Mark.readerOnly) && part.size < (part.parent as Element).size && !hasIcon(part.parent as Element);
  const groups = new Map<string, Element[]>();
  const isFound = (part: Element) => isReference(part) || isCaption(part) || isAction(part);
  for (const part of partsHolding(root, Mark.link | Mark.readerOnly, isFound)) {
    const text = isReference(part) ? "" : labelOf(part);
    if (text && !/\d/.test(text) && !groups.get(text)?.push(part)) groups.set(text, [part]);
  }
  return [...groups.values()].filter((parts) => parts.length >= MIN_LABEL_COUNT).flat();
}

/** Returns the copies of a title before it, and those in another `h1`. Further down, it may head a column of a comparison. */
export function titleCopiesIn(root: Element, title: Element): Element[] {
  const parts = findOutermost(root, ({ size }) => size <= title.size).filter(({ size }) => size === title.size);
  const [name, around] = [lettersOf(title), lineage(title)];
  const titleAt = parts.findIndex((part) => around.has(part));
  const isTitle = (part: Element) => part.name === "h1" || find(part, ({ name }) => name === "h1") !== undefined;
  return parts.filter((part, at) => part.isBlock && (at < titleAt || isTitle(part)) && lettersOf(part) === name);
}

/** Returns the lines in which an item says its name or its price again, as themes do for each layout and state. */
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
