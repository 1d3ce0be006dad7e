import { groupBy } from "../../../util/collections.js";
import { names } from "../../tags.js";
import { type Element, isElement, isWords } from "../../tree.js";
import { isAround, kindOf } from "../markup.js";
import { isDataTable } from "../shapes.js";

/** Only the position tells these apart when they have neither a class nor an id. */
const LAYOUT = names("div table tr td");

/** The number in such a name is a place or a width in the layout, and not that of a post. */
const COLUMN = /^col(?:umn)?(?:-[a-z]{2})?-?(\d\d?)\b/;
const columnOf = (element: Element): string =>
  (COLUMN.exec(element.attribute("id") ?? "") ?? COLUMN.exec(element.attribute("class") ?? ""))?.[1] ?? "";

/** A region is the same place on many pages: a path of tags from the root, each with its first class or its id. */
export interface Region {
  /** A `spine` region holds the content, and the regions in it are known. A `template` region holds none. */
  readonly role: "spine" | "template";
  /** A page with more own text than this in a template region keeps the region. */
  readonly maxOwnSize: number;
  /** The values that a template region has on every page. A page with others keeps it. A menu is not judged by them. */
  readonly values?: string;
  readonly isInMain: boolean;
  /** Some pages have a text of their own in this template region, as a banner has a page's title. */
  readonly isVaried?: boolean;
  readonly children: ReadonlyMap<string, Region>;
}

/** Returns the children that hold text, each with the name of its region. The words of a sentence are no regions. */
export function namedChildren(parent: Element): [name: string, child: Element][] {
  if (isDataTable(parent)) return [];
  const hasText = parent.children.some(isWords);
  let position = 0;
  const children = parent.children.filter(isElement).filter((child) => child.size > 0 && (child.isBlock || !hasText));
  const kinds = children.map((child) => kindOf(child) + (child.name === "div" ? columnOf(child) : ""));
  const namesakes = groupBy(kinds, (kind) => kind);
  return children.map((child, at) => {
    const kind = kinds[at];
    if (LAYOUT.has(kind)) return [`${kind} ${position++}`, child];
    // A sidebar may have the same first class as the content beside it.
    return [namesakes.get(kind)?.length !== 1 && isAround(child) ? `${kind} around` : kind, child];
  });
}
