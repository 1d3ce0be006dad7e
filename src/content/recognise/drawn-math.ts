// Wikis draw simple formulas with spans, which their style sheets stack. Read in a line, 2 over n would be "2n".

import { Element, findOutermost, isCell, isElement, labelOf, type Node } from "../tree.js";

/** Returns the nodes of a term, in parentheses unless it is one number or name. */
function termOf(term: Element): Node[] {
  const isSimple = /^[\p{L}\p{N}.]+$/u.test(labelOf(term) ?? "") && term.children.length === 1;
  return isSimple ? term.children : ["(", ...term.children, ")"];
}

/** A line break parts the power from the index below it, and either may be empty. */
function recogniseScripts(box: Element): void {
  const at = box.children.findIndex((child) => isElement(child) && child.name === "br");
  if (at < 0) return;
  const scripts = [
    new Element("sub").adopt(box.children.slice(at + 1)),
    new Element("sup").adopt(box.children.slice(0, at)),
  ];
  box.adopt(scripts.filter((script) => labelOf(script) !== ""));
}

function recogniseFraction(box: Element): void {
  const [above, below, other] = findOutermost(box, isCell);
  if (below && !other) box.adopt([...termOf(above), "/", ...termOf(below)]);
}

/** The sign of a root stands between its degree and the term under its bar. */
function recogniseRoot(box: Element): void {
  const [term, sign, degree] = box.children.filter(isElement).reverse();
  if (!sign || labelOf(sign) !== "√") return;
  box.adopt(degree ? ["(", ...term.children, ")^(1/", ...termOf(degree), ")"] : ["√", ...termOf(term)]);
}

const RECOGNISERS = { su: recogniseScripts, mfrac: recogniseFraction, mrad: recogniseRoot };

export function recogniseDrawnMath(box: Element): void {
  const kind = box.name === "span" ? /-(su|mfrac|mrad)$/.exec(box.attribute("class") ?? "")?.[1] : undefined;
  if (kind) RECOGNISERS[kind as keyof typeof RECOGNISERS](box);
}
