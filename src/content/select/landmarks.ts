// Where the landmarks of a page put its content. Both rules start from there.

import { classesOf } from "../hints.js";
import { type Element, findOutermost, isElement, removeAll } from "../tree.js";
import { statesFact } from "./buttons.js";
import { Candidate } from "./candidate.js";
import { hasMark, holdsMark, Mark } from "./markup.js";
import { heaviest, MAX_DROPPED_SHARE, measure, partsHolding, reduce, sumOf, survey } from "./measures.js";
import { isPageBody, isPageContents } from "./menus.js";
import { isCommentSection, isPlainText, isRunningText, isSection, isSideNote } from "./shapes.js";
import { sourcesIn } from "./sources.js";
import { threadIn } from "./thread.js";
import { pagersIn } from "./widgets.js";

/** A main landmark with less of the page's prose and of its text than this is misplaced, or waits for a script. */
const MIN_LANDMARK_SHARE = 0.15;
/** A landmark is also misplaced if the paragraphs outside it outweigh it by this much, which is more than a footer has. */
const MAX_OUTSIDE_PROSE = 500;

/** A landmark with further sections beside it, such as an abstract and the references, has only a part of the content. */
function isPartial(main: Element): boolean {
  const siblings = main.parent?.children.filter(isElement).filter(({ size }) => size > 0) ?? [];
  const goesOn = (part: Element) => part.name === "section" && part.marks === 0 && isPlainText(part) && isSection(part);
  return siblings.filter(({ name }) => name === "h2").length > 1 || siblings.slice(siblings.indexOf(main)).some(goesOn);
}

/** Returns the main landmark of a page if it has one that is not nearly empty, and otherwise the whole page. */
const landmarkOf = (root: Element, main: Element | undefined): Element =>
  main && (main.prose >= MIN_LANDMARK_SHARE * root.prose || main.size >= MIN_LANDMARK_SHARE * root.size) ? main : root;

const NAMED = Mark.around | Mark.layout | Mark.about | Mark.values | Mark.links | Mark.reviews | Mark.unseen;

/** Without a template to go by, a small landmark is believed if it has a text, unless there is a longer one outside it. */
export function likelyLandmarkOf(root: Element, main: Element | undefined): Element {
  const landmark = main && isRunningText(main) && holdsMark(main, Mark.heading) ? main : landmarkOf(root, main);
  if (landmark === root) return root;
  const isSkipped = (part: Element) => part === landmark || hasMark(part, Mark.peripheral | Mark.header | NAMED);
  const found = findOutermost(root, (part) => part.name === "p" || isSkipped(part));
  const outside = found.filter(({ name }) => name === "p");
  return sumOf(outside, "prose") > landmark.prose + MAX_OUTSIDE_PROSE ? root : landmark;
}

const isCover = (part: Element): boolean =>
  part.name === "section" &&
  part.size > 0 &&
  [...classesOf(part), part.attribute("id")].some((name) => name === "cover" || name === "hero");

export interface Landmarks {
  readonly main: Element | undefined;
  /** The sections before it that are named as a cover. They are content, and the rest is judged without them. */
  readonly covers: readonly Element[];
}

/** Surveys a page, finds its main landmark, and takes the covers out. */
export function surveyLandmarks(root: Element, isThorough: boolean): Landmarks {
  survey(root, isThorough);
  const main = heaviest(partsHolding(root, Mark.main, (part) => hasMark(part, Mark.main)));
  const covers = main ? takeCovers(main) : [];
  if (covers.length > 0) {
    measure(root);
    survey(root, isThorough);
  }
  return { main: main && !isPartial(main) ? main : undefined, covers };
}

function takeCovers(main: Element): Element[] {
  const parent = main.parent as Element;
  const { children } = parent;
  const covers = children.slice(0, children.indexOf(main)).filter(isElement).filter(isCover);
  if (covers.length === 0) return [];
  const taken = new Set<Element | string>(covers);
  parent.children = children.filter((child) => !taken.has(child));
  for (const cover of covers) removeAll(cover, (part) => hasMark(part, Mark.peripheral));
  return covers;
}

/**
 * Drops only what the markup declares not to be content. That is enough for a page that has lost its template. Beside the
 * main landmark, and in a sidebar or a footer, it keeps what `ownContentIn` returns.
 */
export function landmarkContent(root: Element, ownContentIn: (part: Element) => Element[]): Element[] {
  const landmarks = surveyLandmarks(root, false);
  const main = new Candidate(landmarkOf(root, landmarks.main), root);
  const isAround = (part: Element) =>
    part.prose <= main.share(MAX_DROPPED_SHARE) &&
    !isSideNote(part) &&
    !statesFact(part) &&
    !isPageBody(part) &&
    !(part.name === "aside" && isRunningText(part));
  for (const part of main.partsWith(Mark.peripheral, isAround)) reduce(part, ownContentIn(part));
  main.remove(Mark.contents, isPageContents);
  main.removeAll([...sourcesIn(main.element), ...pagersIn(main.element)]);
  const comments = main.partsWith(Mark.comments, isCommentSection);
  if (comments.length > 0 && !threadIn(main.element)) main.removeAll(comments, MAX_DROPPED_SHARE);
  return [...landmarks.covers, ...main.parts(ownContentIn, root)];
}
