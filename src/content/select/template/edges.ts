// On a site that is written by hand, no two pages need have the same markup. Its template is then what repeats at their ends.

import { type Element, isElement, isHeading, isWords } from "../../tree.js";
import { isFrame, isMainLandmark } from "../markup.js";
import { isDataTable } from "../shapes.js";
import { MAX_OWN_SIZE, MIN_MENU_SHARE, MIN_REPEATED_SHARE } from "./learn.js";
import type { Region } from "./regions.js";
import type { Tally } from "./texts.js";

export const EDGE: Region = {
  role: "template",
  maxOwnSize: MAX_OWN_SIZE,
  isInMain: false,
  isVaried: true,
  children: new Map(),
};

function isRepeated(part: Element, { size, own, repeated, texts, repeatedLinks }: Tally): boolean {
  if (own > MAX_OWN_SIZE || isMainLandmark(part)) return false;
  return isFrame(part) || repeated >= MIN_REPEATED_SHARE * size || repeatedLinks > MIN_MENU_SHARE * texts;
}

/** Returns the repeated parts before the first text of a page's own, or with a `step` of -1 after the last. */
export function repeatedEdge(parent: Element, tallies: ReadonlyMap<Element, Tally>, step: 1 | -1): Element[] {
  const parts: Element[] = [];
  for (const child of step === 1 ? parent.children : parent.children.toReversed()) {
    if (isWords(child)) break;
    const tally = isElement(child) ? tallies.get(child) : undefined;
    if (!isElement(child) || !tally) continue;
    // Every page may have the same heading over its own text.
    if (isHeading(child) && child.name !== "h1") break;
    if (!isRepeated(child, tally))
      return isMainLandmark(child) || child.name === "p" || isDataTable(child)
        ? parts
        : parts.concat(repeatedEdge(child, tallies, step));
    parts.push(child);
  }
  return parts;
}
