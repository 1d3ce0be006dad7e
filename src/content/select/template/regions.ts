import { names } from "../../tags.js";
import { type Element, isElement, isWords } from "../../tree.js";
import { kindOf } from "../markup.js";

/** Only the position tells these apart when they have neither a class nor an id. */
const LAYOUT = names("div table tr td");

/** The number in such an id is a place in the layout, and not that of a post. */
const COLUMN = /^col(?:umn)?-?(\d)$/;

/** A region is the same place on many pages: a path of tags from the root, each with its first class or its id. */
export interface Region {
  /** A `spine` region holds the content, and the regions in it are known. A `template` region holds none. */
  readonly role: "spine" | "template";
  /** A page with more own text than this in a template region keeps the region. */
  readonly maxOwnSize: number;
  /** The values that a template region has on every page. A page with others keeps it. A menu is not judged by them. */
  readonly values?: string;
  readonly isInMain: boolean;
  readonly children: ReadonlyMap<string, Region>;
}

/** Returns the children that hold text, each with the name of its region. The words of a sentence are no regions. */
export function namedChildren(parent: Element): [name: string, child: Element][] {
  const hasText = parent.children.some(isWords);
  let position = 0;
  return parent.children
    .filter(isElement)
    .filter((child) => child.size > 0 && (child.isBlock || !hasText))
    .map((child) => {
      const kind = kindOf(child) + (COLUMN.exec(child.attribute("id") ?? "")?.[1] ?? "");
      return [LAYOUT.has(kind) ? `${kind} ${position++}` : kind, child];
    });
}
