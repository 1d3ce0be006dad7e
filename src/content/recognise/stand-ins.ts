// Elements that stand for something that their own text does not say.

import { Hint } from "../hints.js";
import { type Element, find, isHeading, isImage, isWords, labelOf } from "../tree.js";
import { recogniseDrawnMath } from "./drawn-math.js";
import { recogniseSymbols } from "./symbol-fonts.js";

const TOTAL_ATTRIBUTE = /^data-(?:count(?:er|-?up|-to)?|to|target|num(?:ber)?|stop|val|(?:\w+-)?(?:end|value))$/;

/** Writes the number to which a script counts up, in place of the zero at which it starts. */
function recogniseCounter(counter: Element): boolean {
  const total = counter.attributes.find(
    (value, at, all) => at % 2 === 1 && TOTAL_ATTRIBUTE.test(all[at - 1]) && /^[\d.,]+$/.test(value),
  );
  if (total === undefined) return false;
  const start = labelOf(counter) ?? "1";
  const isEmpty = start === "" && /count/i.test(counter.attribute("class") ?? "") && counter.children.length === 0;
  if (!isEmpty && !/^0+$/.test(start)) return false;
  counter.children = [(counter.attribute("data-prefix") ?? "") + total + (counter.attribute("data-suffix") ?? "")];
  return true;
}

/** Some forums give each comment the role of a heading, so that a screen reader can jump to it. */
const isTextBlock = (element: Element): boolean => isHeading(element) || element.name === "p";

function recogniseHeading(element: Element): void {
  if (!/^(div|p|span)$/.test(element.name) || !labelOf(element) || find(element, isTextBlock)) return;
  element.become(`h${/^[1-6]$/.exec(element.attribute("aria-level") ?? "")?.[0] ?? 2}`, element.attributes);
}

/** These elements only load their player when they are clicked. */
const VIDEO_PAGES: Record<string, string> = {
  "lite-youtube": "https://www.youtube.com/watch?v=",
  "lite-vimeo": "https://vimeo.com/",
};

function recogniseVideo(player: Element, id: string): void {
  const title =
    ["playlabel", "videotitle", "title"].map((name) => player.attribute(name)).find(Boolean) ?? labelOf(player) ?? "";
  player.become("video", ["src", VIDEO_PAGES[player.name] + encodeURIComponent(id), "title", title], []);
}

const MAX_VALUE_LENGTH = 60;
const STATUS = /^(deprecated|experimental|non-standard|obsolete|required)\b/i;

/** A picture made of icons, such as the stars of a rating, tells its value in its label. */
function recogniseLabel(picture: Element): void {
  const label = picture.attribute("aria-label") ?? picture.attribute("title") ?? "";
  if (/^(a|button|img|input|label|td|th)$/.test(picture.name) || label.length > MAX_VALUE_LENGTH) return;
  if (!(/\d/.test(label) || STATUS.test(label)) || isWords(labelOf(picture) ?? "a") || find(picture, isImage)) return;
  picture.become("span", [], [STATUS.test(label) ? ` ${label}` : label]);
  picture.hints = Hint.box;
}

export function recogniseStandIn(element: Element): void {
  recogniseSymbols(element);
  recogniseDrawnMath(element);
  const videoId = Object.hasOwn(VIDEO_PAGES, element.name) ? element.attribute("videoid") : undefined;
  if (videoId) recogniseVideo(element, videoId);
  else if (element.attribute("role") === "heading") recogniseHeading(element);
  else if (!recogniseCounter(element)) recogniseLabel(element);
}
