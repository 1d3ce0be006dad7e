// Keeps apart the texts that a page separates by their position alone.

import { Hint } from "../hints.js";
import { names } from "../tags.js";
import { type Element, find, isElement, isWords, labelOf, localTarget, type Node } from "../tree.js";

/** Returns the first or the last character in a node, or "" if it has no text there. */
function edgeOf(node: Node | undefined, side: 0 | -1): string {
  if (node === undefined || !isElement(node)) return node?.at(side) ?? "";
  // An icon often comes before the text, or after it.
  return (
    edgeOf(node.children.at(side), side) ||
    (node.children.length > 1 ? edgeOf(node.children.at(side === 0 ? 1 : -2), side) : "")
  );
}

/** These are raised by custom, and mean the same on the line. */
const MARK = /^(?:st|nd|rd|th|er|re|ème|TM|SM|[™®©℠†‡*°ºª$€£¥]+|\[.*\])$/;
const MAX_SCRIPT_LENGTH = 40;

/** Writes a power as `2^8` and an index as `x_i`, with parentheses where its end would be unclear. */
export function recogniseScript(script: Element, next: Node | undefined): void {
  const text = labelOf(script);
  if (text === "" || MARK.test(text ?? "") || find(script, ({ name }) => name === "#noteref")) return;
  if (script.parent?.name === "#noteref") return;
  let [before, after] = [" ", " "];
  if (text !== undefined && text.length <= MAX_SCRIPT_LENGTH) {
    const following = edgeOf(next, 0);
    const isLong = text.length > 1 || /\p{L}/u.test(text);
    const isClear =
      /^[-−+]?(?:[\p{L}\p{N}]+|\d+\.\d+|)$/u.test(text) && !(isLong ? /[\p{L}\p{N}]/u : /\p{N}/u).test(following);
    const isReference =
      script.name === "sup" &&
      [script.parent, ...script.children].some((node) => node && isElement(node) && localTarget(node)) &&
      /^\d+$/.test(text);
    [before, after] = isReference
      ? "[]"
      : [(script.name === "sup" ? "^" : "_") + (isClear ? "" : "("), isClear ? "" : ")"];
  }
  script.children = [before, ...script.children, after];
}

/** A style sheet often makes boxes of these. */
const BOXES = names("a button data del ins label s small span strike time");

/** Without the style sheets, two touching elements are taken for boxes where they would form a number or an odd word. */
function looksSeparate(left: Element, right: Element): boolean {
  if (!BOXES.has(left.name) || !BOXES.has(right.name)) return false;
  const [last, first] = [edgeOf(left, -1), edgeOf(right, 0)];
  if (!/^(?:[\p{L}\p{N}][\p{N}\p{Sc}]|[\p{Ll}\p{N}]\p{Lu})$/u.test(last + first)) return false;
  // An animation puts each character in an element of its own.
  return labelOf(left)?.length !== 1 || labelOf(right)?.length !== 1;
}

/** Puts a space between the children that are laid out as separate boxes. */
export function separateBoxes(parent: Element): void {
  const { children } = parent;
  let spaced: Node[] | undefined;
  for (let index = 1; index < children.length; index++) {
    const right = children[index];
    if (isApart(children[index - 1], right)) {
      spaced ??= children.slice(0, index);
      spaced.push(" ");
    }
    spaced?.push(right);
  }
  if (spaced) parent.children = spaced;
}

/** An old price often touches the new one. */
const isBox = (node: Node): boolean =>
  isElement(node) &&
  (node.has(Hint.box | Hint.block) || node.name === "del" || node.name === "s" || node.name === "strike");

function isApart(left: Node, right: Node): boolean {
  if (isElement(left) && isElement(right)) {
    if (left.isBlock || right.isBlock) return false;
    if (left.has(Hint.box) || right.has(Hint.box))
      return labelOf(left)?.length !== 1 || labelOf(right)?.length !== 1 || /\d/.test(edgeOf(left, -1));
    if (looksSeparate(left, right)) return true;
  }
  return (isBox(left) || isBox(right)) && isWords(edgeOf(left, -1)) && /[\p{L}\p{N}\p{Sc}]/u.test(edgeOf(right, 0));
}
