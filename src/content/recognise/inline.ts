// Keeps apart the texts that a page separates by their position alone.

import { Hint } from "../hints.js";
import { names, Trait } from "../tags.js";
import { Element, find, isElement, isWords, labelOf, localTarget, type Node } from "../tree.js";
import { recogniseStandIn } from "./stand-ins.js";

/** Returns the first or the last character in a node, or "" if it has no text there. */
export function edgeOf(node: Node | undefined, side: 0 | -1): string {
  if (node === undefined || !isElement(node)) return node?.at(side) ?? "";
  // An icon often comes before the text, or after it.
  return (
    edgeOf(node.children.at(side), side) ||
    (node.children.length > 1 ? edgeOf(node.children.at(side === 0 ? 1 : -2), side) : "")
  );
}

/** These are raised by custom, and mean the same on the line. */
const MARK = /^(?:TM|SM|[™®©℠†‡*°ºª$€£¥]+|\[.*\]|[.,]\d\d)$/;
/** So are these after a number. After a letter they are a power, as in e^st. */
const ORDINAL = /^[\dIVX] ?(?:st|nd|rd|th|er|re|ème)$/;
const MAX_SCRIPT_LENGTH = 40;

/** Writes a power as `2^8` and an index as `x_i`, with parentheses where its end would be unclear. */
export function recogniseScript(script: Element, siblings: Node[], index: number): void {
  const text = labelOf(script);
  const [next, afterNext] = [siblings[index + 1], siblings[index + 2]];
  // A fraction is often set with a raised and a lowered number, straight after the whole part.
  if (
    script.name === "sup" &&
    typeof next === "string" &&
    /^[/⁄]$/.test(next) &&
    afterNext &&
    isElement(afterNext) &&
    afterNext.name === "sub" &&
    /^\d+$/.test(`${text}${labelOf(afterNext)}`)
  ) {
    script.become("span", [], [/\d/.test(edgeOf(siblings[index - 1], -1)) ? " " : "", ...script.children]);
    afterNext.become("span");
    afterNext.hints = 0;
    return;
  }
  if (find(script, ({ name }) => name === "#noteref")) {
    if (/^[[(] ?[\])]$/.test(text ?? "")) script.children = script.children.filter(isElement);
    return;
  }
  if (text === "" || MARK.test(text ?? "") || script.parent?.name === "#noteref") return;
  if (
    ORDINAL.test(edgeOf(siblings[index - 1] ?? "1", -1) + text) ||
    (text === "th" && /[nk]/i.test(edgeOf(siblings[index - 1], -1)))
  )
    return;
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

const MAX_STYLED_SCRIPT_LENGTH = 8;

/** Gives an element the tag that its style or its role stands for. */
export function recogniseStyle(element: Element, index: number): void {
  const { name } = element;
  if (element.has(Hint.raised | Hint.lowered) && /^(span|small|font|i|em)$/.test(name)) {
    // A class such as `sub` also names a subtitle, which does not touch the text before it.
    const touches = /\S/.test(edgeOf(element.parent?.children[index - 1], -1)) || element.attribute("style");
    const length = labelOf(element)?.length ?? Number.POSITIVE_INFINITY;
    const isScript = (one?: Element) => one?.name === "sup" || one?.name === "sub";
    if (touches && length <= MAX_STYLED_SCRIPT_LENGTH && !isScript(element.parent) && !find(element, isScript))
      element.become(element.has(Hint.raised) ? "sup" : "sub");
  }
  if (
    element.has(Hint.struck) &&
    /^(a|b|div|em|font|i|li|p|small|span|strong|td)$/.test(name) &&
    element.children.length > 0
  )
    element.adopt([new Element("s").adopt(element.children)]);
  const overlined = element.has(Hint.overlined) && !element.isBlock ? labelOf(element) : undefined;
  if (overlined && !overlined.includes(" ")) element.children = [overlined.replace(/./gu, "$&\u0305")];
  if (element.has(Hint.spaced) && !element.is(Trait.preformatted) && name !== "code") keepLines(element);
  if (element.has(Hint.standIn)) recogniseStandIn(element);
}

/** Turns the line breaks inside the texts of an element into `<br>`. Those at their ends only indent the markup. */
function keepLines(element: Element): void {
  if (!element.children.some((child) => !isElement(child) && child.trim().includes("\n"))) return;
  const lines = (text: string) => text.split("\n").flatMap((line, at) => (at > 0 ? [new Element("br"), line] : [line]));
  element.adopt(element.children.flatMap((child) => (isElement(child) ? [child] : lines(child))));
}

/** A style sheet often makes boxes of these. */
const BOXES = names("a button data del ins label s small span strike time");

/** An editor may leave a part of a number in bold, but not beside small print or a span with a class. */
const isLabelAndValue = (bold: Element, other: Element): boolean =>
  (bold.name === "b" || bold.name === "strong") &&
  (other.name === "small" || (other.name === "span" && other.attribute("class") !== undefined));

/** A word processor cuts its text into spans with a font, a color, a language or numbered classes, even in the middle of a number. */
function isRun(span: Element): boolean {
  const [classes, style] = [span.attribute("class"), span.attribute("style") ?? ""];
  if (classes !== undefined) return /^([csT]\d+( |$))+$/.test(classes);
  const isStyled = span.attribute("lang") !== undefined || /font-(family|size)|color/.test(style);
  return isStyled && !/margin|padding|display|float/.test(style);
}

/** Without the style sheets, two touching elements are taken for boxes where they would form a number or an odd word. */
function looksSeparate(left: Element, right: Element): boolean {
  if (
    !(BOXES.has(left.name) && BOXES.has(right.name)) &&
    !isLabelAndValue(left, right) &&
    !isLabelAndValue(right, left)
  ) {
    if (left.name === "kbd") return right.name === "kbd";
    return left.name.includes("-") && right.name.includes("-");
  }
  const [last, first] = [edgeOf(left, -1), edgeOf(right, 0)];
  if (/^\p{Sc}\d$/u.test(last + first)) return /\d/.test(labelOf(left) ?? "");
  if (!/^(?:[\p{L}\p{N}%][\p{N}\p{Sc}]|[\p{Ll}\p{N}]\p{Lu})$/u.test(last + first)) return false;
  if (isRun(left) && isRun(right) && left.attribute("style") === right.attribute("style")) return false;
  // An animation puts each character in an element of its own, and a pager each number in a link.
  return left.name === "a" || right.name === "a" || labelOf(left)?.length !== 1 || labelOf(right)?.length !== 1;
}

const MAX_ROW_WORDS = 12;

const isPlainWord = (node: Node): boolean =>
  isElement(node) &&
  node.name === "span" &&
  node.children.length === 1 &&
  !isRun(node) &&
  typeof node.children[0] === "string" &&
  /^\p{L}{2}.*(?<=\p{L})$/u.test(node.children[0]);

/** A box with a class that holds nothing but spans of words lays them out as a row. A text would have spaces between them. */
const isRowOfWords = (box: Element): boolean =>
  box.name === "div" &&
  isPlainWord(box.children[0]) &&
  box.children.length <= MAX_ROW_WORDS &&
  box.children.every(isPlainWord) &&
  box.attribute("class") !== undefined;

/** Puts a space between the children that are laid out as separate boxes. */
export function separateBoxes(parent: Element): void {
  const { children } = parent;
  const isRow = isRowOfWords(parent);
  let spaced: Node[] | undefined;
  for (let index = 1; index < children.length; index++) {
    const right = children[index];
    if (isRow || isApart(children[index - 1], right)) {
      spaced ??= children.slice(0, index);
      spaced.push(" ");
    }
    spaced?.push(right);
  }
  if (spaced) parent.children = spaced;
}

/** Keeps two numbers apart between which an icon or a control stands. */
export function separateAround(siblings: Node[], index: number): void {
  const before = siblings[index - 1];
  if (!/\d/.test(edgeOf(before, -1)) || !/\d/.test(edgeOf(siblings[index + 1], 0))) return;
  if (isElement(before)) before.append(" ");
  else siblings[index - 1] = `${before} `;
}

/** An old price often touches the new one. */
const isBox = (node: Node): boolean =>
  isElement(node) &&
  (node.has(Hint.box | Hint.block) || node.name === "del" || node.name === "s" || node.name === "strike");

/** This many characters on either side of a tag tell whether a text starts there. */
const EDGE_LENGTH = 12;
/** A label ends in a colon, a count in a parenthesis and a sentence in a stop. A name in code has no space before its dot. */
const LABEL_END = /(?:[\p{L}\p{N}] ?:\0[\p{Lu}\p{Lo}\p{Sc}]|\p{L} ?:\0\d|\)\0[\p{Lu}\d]| \p{L}+[.!?]\0\p{Lu})/u;
/** No word goes on with a capital after a number or a small letter, unless it is a name such as "GtkWindow". */
const WORD_START = /[\p{L}\d%]\0\p{Lu}\p{Ll}{2}/u;

const OPAQUE = names("code sub sup svg #formula");

function edgeTextOf(node: Node | undefined, side: 0 | -1): string {
  if (node === undefined) return "";
  if (!isElement(node)) return side === 0 ? node.slice(0, EDGE_LENGTH) : node.slice(-EDGE_LENGTH);
  if (node.isBlock || OPAQUE.has(node.name)) return "";
  return (
    edgeTextOf(node.children.at(side), side) ||
    (node.children.length > 1 ? edgeTextOf(node.children.at(side === 0 ? 1 : -2), side) : "")
  );
}

/** Most texts beside a tag end or start in a space or a sign, which one comparison tells. */
const mayEnd = (text: string): boolean =>
  text.length > 1 && text.charCodeAt(text.length - 1) > 32 && !text.endsWith("(");
const mayStart = (text: string): boolean => text.length > 1 && (text.charCodeAt(0) > 47 || text[0] === "$");

/** Whether a value follows its label, or one text another, with a tag and no space between them. */
function startsAnew(left: Node, right: Node): boolean {
  if (isElement(right) ? !isElement(left) && !mayEnd(left) : !isElement(left) || !mayStart(right)) return false;
  const start = edgeTextOf(right, 0);
  const end = mayStart(start) ? edgeTextOf(left, -1) : "";
  if (!mayEnd(end)) return false;
  const joint = `${end}\0${start}`;
  if (LABEL_END.test(joint)) return true;
  if (!isElement(left) || !isElement(right))
    return WORD_START.test(joint) && /\S \S/.test(isElement(left) ? end : start);
  if (isRun(left) && isRun(right)) return false;
  if (WORD_START.test(joint) && (left.name !== "a" || right.name !== "a" || joint.includes(" "))) return true;
  // An editor cuts a word into spans that are alike, or have no class.
  const [leftClass, rightClass] = [left.attribute("class"), right.attribute("class")];
  if (leftClass && rightClass && leftClass !== rightClass) return /[\p{L}\d]\0[\p{L}\d]/u.test(joint);
  return /^(b|strong)$/.test(left.name) && right.name === "span" && /\p{Lo}\0\p{Lo}/u.test(joint);
}

function isApart(left: Node, right: Node): boolean {
  if (isElement(left) && isElement(right)) {
    if (left.isBlock || right.isBlock) return false;
    if (left.has(Hint.box) || right.has(Hint.box))
      return labelOf(left)?.length !== 1 || labelOf(right)?.length !== 1 || /\d/.test(edgeOf(left, -1));
    if (looksSeparate(left, right)) return true;
  }
  if (startsAnew(left, right)) return true;
  return (isBox(left) || isBox(right)) && isWords(edgeOf(left, -1)) && /[\p{L}\p{N}\p{Sc}]/u.test(edgeOf(right, 0));
}
