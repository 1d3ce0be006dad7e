// Code without a `<pre>`, whose lines are made with `<br>` or are the items of a list.

import { descendants, type Element, find, isElement, isShown, type Node, textOf } from "../../tree.js";

const isBreak = (node: Node): boolean => isElement(node) && node.name === "br";
const isEdge = (node: Node | undefined): boolean => node === undefined || isBreak(node);

/** A line break in the markup shows as a space, or not at all at either end of a line. */
function asShown(node: Node, index: number, siblings: readonly Node[]): Node {
  if (isElement(node)) return node;
  let text = node.replace(/\n[\t\n ]*/g, "\n");
  if (isEdge(siblings[index - 1])) text = text.replace(/^\n/, "");
  if (isEdge(siblings[index + 1])) text = text.replace(/\n$/, "");
  return text.replace(/[\n\xa0]/g, " ");
}

const isParagraph = (code: Element, { name, children }: Element): boolean =>
  name === "p" && children.length <= 3 && children.every((node) => node === code || !isShown(node));

/** A viewer of JSON nests lists, so that each level can be folded. */
const isTree = (code: Element): boolean =>
  code.name === "code" &&
  code.parent?.name === "div" &&
  code.children.some((child) => isElement(child) && child.name === "ul") &&
  !find(code, (inner) => inner.isBlock && !/^(ul|li|div)$/.test(inner.name));

/** Takes `<code>` that is a paragraph by itself, or a box that is named as code. A postal code has no indented line. */
export function recogniseBrokenCode(code: Element): void {
  const { name, children, parent } = code;
  if (isTree(code)) {
    code.become("pre", code.attributes);
    return;
  }
  if (!children.some(isBreak) || find(code, (inner) => inner.isBlock || inner.name === "img")) return;
  const isIndented = (node: Node, at: number): boolean =>
    at > 0 && isBreak(children[at - 1]) && /^[\t\n ]*\xa0/.test(textOf(node));
  if (!(name === "code" && isParagraph(code, parent as Element)) && !(name === "div" && children.some(isIndented)))
    return;
  for (const part of [code, ...descendants(code)]) part.children = part.children.map(asShown);
  code.become("pre", code.attributes);
}
