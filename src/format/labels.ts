import type { Part } from "../graph/fold.js";
import { saysMore, shortTitles } from "../graph/titles.js";
import type { FoldedView } from "../graph/view.js";
import { decoded } from "../url/address.js";
import { truncate } from "../util/text.js";
import { clip } from "./text.js";

const MAX_NAME_LENGTH = 36;
const MAX_TITLE_LENGTH = 40;

const clipEnd = (title: string): string =>
  title.length <= MAX_TITLE_LENGTH ? title : `${truncate(title, MAX_TITLE_LENGTH - 1).trimEnd()}…`;

/** The label of each part: the title of its page where that says more than its URL, and otherwise its name. */
export function labelsOf({ graph, by, originals }: FoldedView, parts: readonly Part[]): string[] {
  const titleOf = shortTitles(graph, originals);
  const titles = parts.map(({ item, parent, kind, name }) => {
    // The name of a folder describes all that is in it, unless it is only a number.
    const isNamedFolder = by === "path" && kind !== "one" && /\p{L}{2}/u.test(decoded(name));
    return item < 0 || parent < 0 || isNamedFolder ? "" : clipEnd(titleOf(item));
  });
  const repeats = new Map<string, number>();
  for (const title of titles) repeats.set(title, (repeats.get(title) ?? 0) + 1);
  const isUsable = titles.map((title) => title !== "" && repeats.get(title) === 1);
  const isBetter = titles.map((title, at) => isUsable[at] && saysMore(title, parts[at].name));
  // A few URLs among many titles would look like another kind of box.
  const chosen = 2 * isBetter.filter(Boolean).length > isUsable.filter(Boolean).length ? isUsable : isBetter;
  return parts.map((part, at) => (chosen[at] ? titles[at] : clip(decoded(part.name), MAX_NAME_LENGTH)));
}
