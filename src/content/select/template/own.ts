// What a page has of its own in the places where other pages have their template.

import { type Element, find, findOutermost, labelOf, lineage } from "../../tree.js";
import { contentIn, isOneLine, isStatement } from "../beside.js";
import { isBadge } from "../buttons.js";
import { isFooter, isFrame, isMainLandmark } from "../markup.js";
import { MIN_SENTENCE_SIZE } from "../measures.js";
import { hasFewLinks, isPropertyList, MAX_LIST_SIZE } from "../shapes.js";
import { BUILD_STAMP, offersResource, type RepeatedTexts, STAMP } from "./texts.js";

/** The links to the next and the previous page come with their titles. */
const NAVIGATION = /nav\b|navig|pag(er|in)/i;

/** The footer of an article has its author and its date, and that of a site has the date of the build. */
const isInArticle = (part: Element): boolean =>
  [...lineage(part.parent)].some((outer) => outer.name === "article" || isMainLandmark(outer));

function isNavigation(part: Element): boolean {
  const classes = part.attribute("class") ?? "";
  if (NAVIGATION.test(classes) || part.name === "form") return true;
  return isFrame(part) && !isBadge(part) && !(isFooter(part) && isInArticle(part));
}

/** The item of a menu for the current page is no link. */
const isCurrentItem = (line: Element): boolean =>
  line.name === "li" && line.size < MIN_SENTENCE_SIZE && !hasFewLinks(line.parent as Element);

function isOwnLine(line: Element, texts: RepeatedTexts): boolean {
  if (!isStatement(line) || isCurrentItem(line)) return false;
  const { own, varied } = texts.tally(line);
  if (own + varied === 0) return false;
  const text = labelOf(line) ?? "";
  if (STAMP.test(text)) return isInArticle(line) && !BUILD_STAMP.test(text) && !texts.hasCommonDay(line);
  // The date and the time that a banner shows are those of the request.
  return !(/\d:\d\d:\d\d/.test(text) && texts.hasCommonDay(line));
}

/** Whether a part has these links and no others, with at most a heading. */
const isListOf = (part: Element, links: number): boolean =>
  part.size - part.linkSize < MIN_SENTENCE_SIZE && findOutermost(part, ({ name }) => name === "a").length === links;

/** Returns the lines that say what other pages do not, with their labels. */
export function ownContentIn(box: Element, texts: RepeatedTexts, headings: readonly Element[] = []): Element[] {
  const [kept, around] = [new Set(headings), new Set(headings.flatMap((heading) => [...lineage(heading)]))];
  return contentIn(box, (part) => {
    if (around.has(part)) return kept.has(part) || undefined;
    if (isNavigation(part)) return false;
    if (isPropertyList(part) && texts.tally(part).repeated < part.size) return true;
    const resources =
      part.linkSize > 0 && part.size < MAX_LIST_SIZE && (offersResource(part) || find(part, offersResource))
        ? texts.tally(part).resources
        : 0;
    if (resources > 0 && (isOneLine(part) || isListOf(part, resources))) return true;
    if (part.size === part.linkSize && resources === 0) return false;
    return isOneLine(part) ? isOwnLine(part, texts) : undefined;
  });
}
