// Hidden text that a script unfolds, where no ARIA attribute and no class says so. Its place in the page has to tell.

import { Hint } from "../hints.js";
import { Trait } from "../tags.js";
import {
  anchorOf,
  type Element,
  find,
  isAlone,
  isElement,
  isHeading,
  isShown,
  isWords,
  labelOf,
  type Node,
  neighbor,
  textOf,
} from "../tree.js";
import { isPre } from "./code/reader.js";
import { opensMenu, reveal } from "./panels.js";

const HANDLER = /(?:\sonclick=|["']javascript:)[^<>]{0,300}/gi;
const QUOTED_ID = /(?<=['"#;])[\w.:-]+(?=['"&])/g;
const UNFOLDS = /\b(?:(?:show|read|see|view) (?:more|all|full|details|answer|solution)|expand|spoiler)\b/i;

const runsScript = (element: Element): boolean =>
  element.attribute("onclick") !== undefined || element.attribute("href")?.startsWith("javascript:") === true;

const isToolPart = ({ name }: Element): boolean => /^(form|input|select|textarea|h1)$/.test(name);
const isControl = (element: Element): boolean => element.name === "button" || runsScript(element);

const MESSAGE = /\b(alert|empty|error|fail\w*|loading|message|sold-?out|status|success)\b/;

/** A message, a form, a screen with its own title, and a few words with a button are tools, and no part of the text. */
const isTool = (hidden: Element): boolean =>
  MESSAGE.test(`${hidden.attribute("class")} ${hidden.attribute("role")}`) ||
  isToolPart(hidden) ||
  !!find(hidden, isToolPart) ||
  (labelOf(hidden) !== undefined && !!find(hidden, isControl));

/** The variants of an example are looked for among this many nodes. */
const MAX_VARIANT_NODES = 40;

/** Returns the element before or after one. At the edge of a small box, it is the one beside that box. */
function besides(element: Element, index: number, step: 1 | -1): Element | undefined {
  const parent = element.parent as Element;
  let node = neighbor(parent.children, index, step);
  // A script may put a summary into an empty box between the two.
  if (step === -1 && node !== undefined && isElement(node) && node.isBlock && node.children.length === 0)
    node = neighbor(parent.children, parent.children.lastIndexOf(node, index), step);
  const outer = parent.parent?.children ?? [];
  if (node === undefined && (isAlone(element) || parent.name === "p") && outer.length <= MAX_VARIANT_NODES)
    node = neighbor(outer, outer.indexOf(parent), step);
  return node !== undefined && isElement(node) && !node.has(Hint.hidden) ? node : undefined;
}

const areAlike = (label: Element, other: Element | undefined): boolean =>
  label.parent === other?.parent && label.name === other?.name && label.attribute("class") === other.attribute("class");

/** Whether a heading, a term or a question would have no text at all without the block after it. */
function isOnlyTextOf(label: Element, text: string, block: Element, index: number): boolean {
  const heading = isHeading(label) ? label : find(label, isHeading);
  if (!(text.endsWith("?") || label.name === "dt" || (heading && heading.name !== "h1"))) return false;
  const next = neighbor((block.parent as Element).children, index, 1);
  if (next === undefined) return label.parent === block.parent;
  return isElement(next) && areAlike(label, next);
}

/** Whether a block is one of several versions of an example, of which a script shows one at a time. */
function isVariant(block: Element): boolean {
  const { children } = block.parent as Element;
  const codeIn = (box: Element) => (isPre(box) ? box : find(box, isPre));
  const code = children.length <= MAX_VARIANT_NODES && block.isBlock ? codeIn(block) : undefined;
  if (!code) return false;
  const others = children
    .filter(isElement)
    .filter((other) => other !== block && other.name === block.name && !other.has(Hint.hidden))
    .flatMap((other) => codeIn(other) ?? []);
  // A highlighter may send the same code for a light and a dark theme.
  const lettersOf = (pre: Element) => textOf(pre).replace(/[\s\d]/g, "");
  return others.length > 0 && others.every((other) => lettersOf(other) !== lettersOf(code));
}

/** Writes out the words of which a script picks one for its sentence, as "Command" or "Ctrl". It returns whether they are such. */
function revealAlternatives({ parent }: Element): boolean {
  if (parent?.name !== "span" || parent.has(Hint.hidden) || parent.children.length > MAX_VARIANT_NODES) return false;
  const parts = parent.children.filter(isShown);
  const isHidden = (node: Node): node is Element => isElement(node) && node.name === "span" && node.has(Hint.hidden);
  if (parts.length < 2 || !parts.every(isHidden) || !parent.parent?.children.slice(0, MAX_VARIANT_NODES).some(isWords))
    return false;
  for (const [at, part] of parts.filter((one) => labelOf(one) !== "").entries()) {
    reveal(part);
    if (at > 0) part.children = [" / ", ...part.children];
  }
  return true;
}

/** A block that fades in when it is scrolled to keeps its room until then. */
const awaitsAnimation = (hidden: Element): boolean =>
  /visibility/.test(hidden.attribute("style") ?? "") &&
  /\bwow\b|animat|reveal|fade-?(in|up)/i.test(`${hidden.attribute("class")} ${hidden.attribute("style")}`) &&
  !opensMenu(hidden, hidden);

export class Folds {
  readonly #html: string;
  #lastLabel: Element | undefined;
  #scriptedIds: ReadonlySet<string> | undefined;

  constructor(html: string) {
    this.#html = html;
  }

  /** Shows a hidden element if it is a folded part of the text. */
  recognise(hidden: Element, index: number): void {
    if (hidden.children.length === 0 || !(hidden.isBlock || hidden.name === "span") || hidden.is(Trait.tablePart))
      return;
    if (awaitsAnimation(hidden)) reveal(hidden);
    if (!hidden.has(Hint.hidden) || revealAlternatives(hidden)) return;
    const [before, after] = [besides(hidden, index, -1), besides(hidden, index, 1)];
    const label = (before && labelOf(before)) ?? "";
    const hasLabel = before !== undefined && label !== "";
    const isOpener = hasLabel && (runsScript(before) || !!find(before, runsScript));
    const isFoldedBlock = (): boolean =>
      isOpener ||
      UNFOLDS.test(label) ||
      (hasLabel && (isOnlyTextOf(before, label, hidden, index) || areAlike(before, this.#lastLabel))) ||
      (isAlone(hidden) && /-tabs$/.test((hidden.parent as Element).name)) ||
      isVariant(hidden);
    const isFolded =
      this.#isNamedByScript(hidden) ||
      UNFOLDS.test((after && labelOf(after)) ?? "") ||
      (hidden.isBlock && isFoldedBlock());
    if (!isFolded || opensMenu(before ?? hidden, hidden) || isTool(hidden)) return;
    reveal(hidden);
    this.#lastLabel = before;
    // A link that only runs a script would be dropped, and this one names its panel.
    const link = isOpener && !UNFOLDS.test(label) ? [before, ...before.children].find(isNamingLink) : undefined;
    if (link && labelOf(link) === label) link.become("b");
  }

  #isNamedByScript(hidden: Element): boolean {
    const id = anchorOf(hidden);
    if (id === undefined) return false;
    this.#scriptedIds ??= new Set(this.#html.match(HANDLER)?.flatMap((handler) => handler.match(QUOTED_ID) ?? []));
    return this.#scriptedIds.has(id);
  }
}

const isNamingLink = (node: Node): node is Element => isElement(node) && node.name === "a" && runsScript(node);

/** A style sheet can make tabs of a switch, its label and the block after them, with no script. */
export function recogniseSwitchLabel(label: Element, index: number): void {
  const { children } = label.parent as Element;
  const [input, panel] = [neighbor(children, index, -1), neighbor(children, index, 1)];
  if (input === undefined || panel === undefined || !isElement(input) || !isElement(panel)) return;
  const isSwitch = input.name === "input" && /^(radio|checkbox)$/.test(input.attribute("type") ?? "");
  if (isSwitch && panel.has(Hint.panel) && !opensMenu(label, panel) && labelOf(label)) label.become("dt");
}
