// The hidden copy of a text in Markdown, which a page keeps for its editor or for a button that quotes it.

import { type Element, isElement, textOf } from "../tree.js";
import { hasMark, holdsMark, Mark } from "./markup.js";
import { spacedTextOf, wordsOf } from "./words.js";

/** A renderer rewrites a few words, such as commands for emoji. A longer version of a shortened text has more new ones. */
const MAX_NEW_SHARE = 0.05;
/** The source has at least this share of the words that show. The renderer adds labels and the titles of links. */
const MIN_SHOWN_SHARE = 0.5;

const UNRENDERED = new RegExp(
  [
    // Comments, tags and entities.
    /<!--.*?(-->|(?!.))|<[^<>]*>|&\w+;/,
    // The text of an image, the target of a link, a reference and its definition.
    /!\[[^[\]]*(?=\])|\]\(([^()]|\([^()]*\))*\)|\]\[[^[\]]*\]|^\[[^[\]^]+\]:[^\n]*|https?:\/\/\S+/,
    // The language of code, the markers of lists, tasks, notes and alerts, emoji, and the hash of a commit.
    /```\w+|^[ \t>]*\d+[.)]|\[(x|[\^!]\w+)\]|:[\w+-]+:|\b[\da-f]{40}\b/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gims",
);

function isSource(part: Element, before: Element): boolean {
  if (!part.isBlock || hasMark(before, Mark.unseen) || part.children.some(isElement)) return false;
  const [source, text] = [textOf(part), spacedTextOf(before)];
  const [written, shown] = [new Set(wordsOf(source)), new Set(wordsOf(text))];
  const words = wordsOf(source.replace(UNRENDERED, " "));
  const added = words.filter((word) => !shown.has(word));
  return (
    added.length <= MAX_NEW_SHARE * words.length &&
    !added.some((word) => /^\d+$/.test(word)) &&
    [...shown].filter((word) => written.has(word)).length >= MIN_SHOWN_SHARE * shown.size
  );
}

/** Returns the blocks of bare text that a class hides, and that say the same as the element before them. */
export function sourcesIn(parent: Element, found: Element[] = []): Element[] {
  let before: Element | undefined;
  for (const child of parent.children) {
    if (!isElement(child)) continue;
    if (child.size > 0 && holdsMark(child, Mark.unseen)) {
      if (before && hasMark(child, Mark.unseen) && isSource(child, before)) found.push(child);
      else sourcesIn(child, found);
    }
    if (child.size > 0 || holdsMark(child, Mark.image)) before = child;
  }
  return found;
}
