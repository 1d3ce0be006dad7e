import { headingLevel, names } from "../tags.js";
import { toText } from "../text.js";
import { type Element, find, findOutermost, isCode, removeAll } from "../tree.js";

const MAX_LABEL_SIZE = 60;
const MIN_LABEL_COUNT = 3;
const LABELS = names("div p");

const isLeaf = (element: Element): boolean =>
  element.isBlock && element.size > 0 && !find(element, (inner) => inner.isBlock && inner.size > 0);

/**
 * Removes labels that recur, such as "Add to cart", and later copies of longer text, which layouts for several screen
 * sizes and quoted replies produce. Tables repeat themselves on purpose, and so do pages with code or definitions.
 */
export function removeRepeats(main: Element): void {
  if (find(main, (element) => element.name === "pre" || element.name === "dl")) return;
  const blocksByText = new Map<string, Element[]>();
  for (const block of findOutermost(
    main,
    (element) => element.name === "table" || isCode(element) || isLeaf(element),
  )) {
    if (block.name === "table" || isCode(block) || headingLevel(block.name) > 0) continue;
    if (block.size < MAX_LABEL_SIZE && !LABELS.has(block.name)) continue;
    const text = toText(block);
    if (!blocksByText.get(text)?.push(block)) blocksByText.set(text, [block]);
  }
  const repeats = new Set(
    [...blocksByText.values()].flatMap((blocks) =>
      blocks[0].size >= MAX_LABEL_SIZE || blocks.length >= MIN_LABEL_COUNT ? blocks.slice(1) : [],
    ),
  );
  removeAll(main, (element) => repeats.has(element));
}
