import { ADMONITION_KINDS, classesOf, Hint } from "../hints.js";
import { names } from "../tags.js";
import { Element, find, findOutermost, isElement, isHeading, isWords, labelOf, type Node } from "../tree.js";

const BOXES = names("aside blockquote details div dl p section");
const KIND = new RegExp(
  `(?:^|-)(${ADMONITION_KINDS}|info|success|error|failure|bug|example|question|abstract|deprecated|todo)$`,
);
/** The parts of an admonition are named after it, as in `callout-body`. */
const WHOLE = /(?:^|-)(?:admonition|callout)(?:-?(?:block|box|card))?$|^notecard$/;

/** Returns the first text in an element, with the elements around it from the outside in. */
function pathToText(element: Element, path: Node[] = []): Node[] | undefined {
  for (const child of element.children) {
    if (isWords(child)) return [...path, child];
    const found =
      isElement(child) && child.name !== "svg" && child.name !== "style" && pathToText(child, [...path, child]);
    if (found) return found;
  }
  return undefined;
}

/** An icon only repeats the kind, which its `alt` names as "Note" or "[Note]". */
const isIconOf = (part: Element, kind: string | undefined): boolean =>
  part.name === "img" && kind !== undefined && part.attribute("alt")?.replace(/^\[|\]$/g, "") === kind;

/** Returns the kind in the page's own language, if a header cell and the icon beside it agree on one. */
function translatedKind(box: Element, around: readonly Element[]): string | undefined {
  const header = around.find(({ name }) => name === "th");
  const kind = header && labelOf(header);
  return kind && find(box, (part) => isIconOf(part, kind)) ? kind : undefined;
}

/** Turns a note or a warning into a block quote that starts with its kind. */
export function recogniseAdmonition(box: Element): void {
  if (!BOXES.has(box.name) || box.has(Hint.footnote | Hint.title)) return;
  const classes = classesOf(box);
  const declared = ["data-callout-type", "data-callout", "data-type", "data-variant"].map(
    (name) => box.attribute(name) ?? "",
  );
  // In `hint hint-danger`, the first class names the box and the second its kind.
  const named = [...declared, ...classes.filter((name) => name.includes("-")), ...classes, box.attribute("role") ?? ""];
  const kind = named.map((name) => KIND.exec(name)?.[1]).find(Boolean);
  // A panel that folds often borrows the neutral color of an alert.
  if (box.name === "details" && kind === "info") return;
  const path = kind || classes.some((name) => WHOLE.test(name)) ? pathToText(box) : undefined;
  if (!path || find(box, ({ name }) => name === "h1")) return;
  // A box of no kind with several headings only lays out cards.
  if (!kind && findOutermost(box, isHeading).length > 1) return;
  const byIcon = /^\s*[⚠🚫⛔🛑❌]/u.test(labelOf(box.children.find(isElement) ?? box) || (path.at(-1) as string))
    ? "warning"
    : "note";
  const around = path.filter(isElement);
  const english = kind === "seealso" ? "See also" : (kind ?? byIcon).replace(/^./, (first) => first.toUpperCase());
  const name = translatedKind(box, around) ?? english;
  const isTitle = (part: Element) =>
    part.name === "th"
      ? labelOf(part) === name
      : (part.has(Hint.title) || part.name === "summary" || (part.name === "dt" && box.name === "dl")) && labelOf(part);
  const title = around.find((part) => isTitle(part) && !isHeading(part));
  const start = (title ? (labelOf(title) as string) : (path.at(-1) as string)).trim().toLowerCase();
  // A title such as "Tip" says more than a class such as `is-success`, which is a color.
  const isKind = KIND.exec(start)?.[0] === start && (!kind || kind === "info" || kind === "success");
  const isNamed = start.startsWith(name.toLowerCase()) || (!kind && title) || isKind;
  if (title?.name === "th") title.adopt([new Element("dt").adopt(title.children)]);
  else title?.become("dt", [], isNamed ? title.children : [`${name}: `, labelOf(title) as string]);
  const icon = find(box, (part) => isIconOf(part, name));
  icon?.clear();
  // Some generators lay the kind and the text out as the two cells of a table.
  if (around[0]?.name === "table" && (isNamed || icon))
    for (const part of around) if (part.name === "table") part.attributes = ["role", "presentation"];
  const label = title || isNamed ? [] : [new Element("dt").adopt([name])];
  box.become("blockquote", [], [...label, ...box.children]);
}
