// The short blocks that stand for other pages. They are the content of an index, and recommendations anywhere else.

import { type Element, isElement, isHeading, isWords, localTarget } from "../tree.js";
import { holdsMark, kindOf, Mark } from "./markup.js";
import { firstWith, partsHolding, sumOf } from "./measures.js";
import { hasPrice } from "./shapes.js";

/** A teaser has a title and a sentence or two. A card may also have a date, a price or a button. */
const MAX_TEASER_SIZE = 400;
const MAX_CARD_SIZE = 500;
/** Fewer than this many of a kind are not yet a list of products. */
const MIN_ITEMS = 3;
/** The cards of a run have this share of its text. A heading and the arrows of a carousel have the rest. */
const MIN_RUN_SHARE = 0.75;
/** The heading over a run, and its link to more, have less text than this. */
const MAX_RUN_FRAME_SIZE = 100;
/** A run follows the text of a page if less than this share of the paragraphs comes after it. */
const MAX_LATER_SHARE = 0.15;
/** A paragraph with less prose than this may be the caption of something, and does not show that the text goes on. */
const MIN_PARAGRAPH_PROSE = 200;

const linksAway = (element: Element): boolean =>
  element.name === "a" && element.attribute("href") !== undefined && localTarget(element) === undefined;

const partsOf = ({ children }: Element): Element[] => children.filter(isElement).filter(({ size }) => size > 0);

/** Returns the short blocks that have a price and a link, and stand beside others of their kind. */
export function pricedItemsIn(parent: Element): Element[] {
  if (!holdsMark(parent, Mark.currency)) return [];
  const children = partsOf(parent);
  const isItem = (child: Element) =>
    child.size <= MAX_TEASER_SIZE && child.linkSize > 0 && kindOf(child) === kindOf(children[1]) && hasPrice(child);
  const items = children.length >= MIN_ITEMS ? children.filter(isItem) : [];
  return items.length >= MIN_ITEMS ? items : children.flatMap(pricedItemsIn);
}

/** A teaser is a short block under a heading that links to another page. */
export function isTeaser(element: Element): boolean {
  if (!element.isBlock || element.size > MAX_TEASER_SIZE || element.linkSize === 0 || isHeading(element)) return false;
  const heading = firstWith(element, Mark.heading);
  if (!heading) return false;
  return heading.linkSize === heading.size
    ? firstWith(heading, Mark.link, linksAway) !== undefined
    : linksAway(heading.parent as Element);
}

const FACE = Mark.image | Mark.heading;

/** Whether a picture or a heading in a part links to another page. A heading such as "Returns Promise" only has a link. */
export const linksFace = (part: Element): boolean =>
  (linksAway(part) &&
    (holdsMark(part, FACE) || (isHeading(part.parent as Element) && !part.parent?.children.some(isWords)))) ||
  (holdsMark(part, Mark.link) && part.children.some((child) => isElement(child) && linksFace(child)));

const isCard = (part: Element): boolean =>
  part.size <= MAX_CARD_SIZE &&
  part.name !== "tr" &&
  part.name !== "p" &&
  holdsMark(part, FACE) &&
  !holdsMark(part, Mark.reference) &&
  linksFace(part);

function isRun(part: Element): boolean {
  if (
    part.children.length < 2 ||
    !holdsMark(part, Mark.link) ||
    !holdsMark(part, FACE) ||
    firstWith(part, Mark.reference, ({ name }) => name === "table")
  )
    return false;
  const cards = partsOf(part).filter(isCard);
  if (cards.length < 2) return false;
  const kind = kindOf(cards[cards.length - 1]);
  const alike = cards.filter((card) => kindOf(card) === kind);
  return alike.length > 1 && sumOf(alike, "size") > MIN_RUN_SHARE * part.size;
}

/** Notes the prose of the paragraphs that follow each run, and returns that of all paragraphs outside the runs. */
function addProseAfter(parent: Element, runs: Set<Element>, laterProse: Map<Element, number>, prose = 0): number {
  for (let at = parent.children.length - 1; at >= 0; at--) {
    const child = parent.children[at];
    if (!isElement(child) || child.size === 0) continue;
    if (runs.has(child)) laterProse.set(child, prose);
    else if (child.name !== "p" && holdsMark(child, FACE)) prose = addProseAfter(child, runs, laterProse, prose);
    else if (child.prose > MIN_PARAGRAPH_PROSE) prose += child.prose;
  }
  return prose;
}

/** Returns the runs of cards, each with its heading. Their shape tells them in any language. */
export function cardRunsIn(root: Element, where: "anywhere" | "after the text"): Element[] {
  let runs = partsHolding(root, FACE, isRun);
  if (where === "after the text" && runs.length > 0) {
    const laterProse = new Map<Element, number>();
    const prose = addProseAfter(root, new Set(runs), laterProse);
    runs = runs.filter((run) => (laterProse.get(run) ?? prose) < MAX_LATER_SHARE * prose);
  }
  return runs.map((run) => {
    let box = run;
    while (box.parent && box.parent !== root && box.parent.size - run.size < MAX_RUN_FRAME_SIZE) box = box.parent;
    return box;
  });
}
