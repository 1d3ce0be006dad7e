import { idIsAnchor } from "../markup.js";
import { names } from "../tags.js";
import { type Element, isElement } from "../tree.js";

/** Only the position tells these apart when they have neither a class nor an id. */
const LAYOUT = names("div table tr td");
const MAX_NAME_LENGTH = 60;

/** A region is the same place on many pages: a path of tags from the root, each with its first class or its id. */
export interface Region {
  /** A `spine` region holds the content, and the regions in it are known. A `template` region holds none. */
  readonly role: "spine" | "template";
  /** A page with more own text than this in a template region keeps the region. */
  readonly maxOwnSize: number;
  readonly children: ReadonlyMap<string, Region>;
}

function labelOf(element: Element): string {
  const label = element.attribute("class")?.trim() || (idIsAnchor(element) ? "" : (element.attribute("id") ?? ""));
  // Numbers are left out, as in "post-123".
  return label.slice(0, MAX_NAME_LENGTH).replace(/\s.*|\d+/gs, "");
}

/** Returns the children that hold text, each with the name of its region. The words of a sentence are no regions. */
export function namedChildren(parent: Element): [name: string, child: Element][] {
  const hasText = parent.children.some((child) => !isElement(child) && /[\p{L}\p{N}]/u.test(child));
  let position = 0;
  return parent.children
    .filter(isElement)
    .filter((child) => child.size > 0 && (child.isBlock || !hasText))
    .map((child) => [`${child.name}.${labelOf(child) || (LAYOUT.has(child.name) ? position++ : "")}`, child]);
}
