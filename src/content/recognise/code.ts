import { classesOf, Hint } from "../hints.js";
import { Trait } from "../tags.js";
import { anchorOf, Element, find, findOutermost, isCell, isElement, labelOf, type Node, textOf } from "../tree.js";
import { recogniseScript } from "./inline.js";

const isPre = (element: Element): boolean => element.is(Trait.preformatted);

/** The class of a gutter is also found on the block that has one, so it takes numbers to make it a gutter. */
const isGutter = (element: Element): boolean =>
  element.has(Hint.gutter | Hint.eyeOnly) && element.name !== "code" && /^[\d\s.:|]*$/.test(textOf(element));

function isLeftOut(element: Element): boolean {
  if (element.name === "button" || element.is(Trait.unrendered)) return true;
  if (element.hints === 0) return false;
  return element.has(Hint.hidden | Hint.readerOnly | Hint.decoration) || isPopup(element) || isGutter(element);
}

/** The element that a popup explains has such a class too, but comes first. */
const isPopup = (element: Element): boolean =>
  element.has(Hint.popup) &&
  (element.attribute("role") === "tooltip" || /popup/.test(element.attribute("class") ?? ""));

type Edit = "" | "-" | "+";

function editOf(element: Element): Edit {
  if (element.name === "del" || element.has(Hint.removed)) return "-";
  return element.name === "ins" || element.has(Hint.added) ? "+" : "";
}

/** Reads the text of a code block as a reader would copy it. */
class CodeReader {
  readonly anchors: Element[] = [];
  readonly #texts: string[] = [];
  readonly #edits: Edit[] = [];
  /** An element that is a line has ended, and the page has not yet had a line break after it. */
  #owesBreak = false;

  get #atLineStart(): boolean {
    return this.#owesBreak || (this.#texts.at(-1)?.endsWith("\n") ?? true);
  }

  read({ children }: Element, edit: Edit): void {
    for (let index = 0; index < children.length; index++) {
      const child = children[index];
      if (!isElement(child)) this.#add(child, edit);
      else if (child.name === "br") this.#add("\n", edit);
      else {
        const id = anchorOf(child);
        if (id !== undefined) this.anchors.push(new Element("span", ["id", id]));
        if (isLeftOut(child)) continue;
        if (child.name === "sup" || child.name === "sub") recogniseScript(child, children[index + 1]);
        const isBlock = (child.isBlock && !isCell(child)) || child.has(Hint.block);
        if (isBlock || (child.has(Hint.line) && this.#atLineStart)) this.#line(child, editOf(child) || edit);
        else this.read(child, editOf(child) || edit);
      }
    }
  }

  #line(line: Element, edit: Edit): void {
    if (this.#owesBreak || !this.#atLineStart) this.#add("\n", "");
    const before = this.#texts.length;
    this.read(line, edit);
    this.#owesBreak ||= !this.#atLineStart || (this.#texts.length === before && line.has(Hint.line));
  }

  #add(text: string, edit: Edit): void {
    if (text === "") return;
    this.#texts.push(this.#owesBreak && text[0] !== "\n" ? `\n${text}` : text);
    this.#edits.push(edit);
    this.#owesBreak = false;
  }

  text(): string {
    // A first line break only follows `<code>`, and the one before the end tag only ends the last line.
    const text = this.#texts.join("");
    return text.slice(text[0] === "\n" ? 1 : 0, text.endsWith("\n") ? -1 : undefined);
  }

  /** Returns the code as a unified diff, if it has removed text that only a color marks. */
  diff(language: string): string | undefined {
    if (!this.#edits.includes("-")) return undefined;
    const lines = [{ old: "", new: "" }];
    for (const [index, text] of this.#texts.entries()) {
      for (const [at, part] of text.split("\n").entries()) {
        if (at > 0) lines.push({ old: "", new: "" });
        if (this.#edits[index] !== "+") lines[lines.length - 1].old += part;
        if (this.#edits[index] !== "-") lines[lines.length - 1].new += part;
      }
    }
    const edited = lines.filter((line) => line.old !== line.new);
    const hasSigns = edited.every((line) => /^([-<].*)?$/.test(line.old) && /^([+>].*)?$/.test(line.new));
    if (hasSigns && (/^(diff|patch)/.test(language) || edited.some((line) => line.new !== ""))) return undefined;
    const signed = (sign: string, text: string) => (text.trim() === "" ? [] : [sign + text]);
    return lines
      .flatMap((line) =>
        line.old === line.new ? [line.old && ` ${line.old}`] : [...signed("-", line.old), ...signed("+", line.new)],
      )
      .join("\n")
      .replace(/^\n|\n$/g, "");
  }
}

const LANGUAGE_CLASS =
  /(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush: ?|(?:sourceCode|highlight) (?!sourceCode|\S*(?:tab-|highlight|wrap|line)))([\w+#.-]+)/;
const NO_LANGUAGE = /^(default|none|plain|plaintext|text|txt|undefined|wrapper|container|notranslate)$/;
/** A highlighter puts at most this many wrappers around a block, those of a table for its line numbers included. */
const MAX_WRAPPERS = 7;
const MAX_FRAME_NODES = 16;

function declaredLanguage(element: Element): string | undefined {
  const attribute = element.attribute("data-language") ?? element.attribute("data-lang");
  const name = attribute ?? LANGUAGE_CLASS.exec(element.attribute("class")?.slice(0, 500) ?? "")?.[1];
  return name !== undefined && /^[\w+#.-]{1,32}$/.test(name) ? name.toLowerCase() : undefined;
}

/** Returns the elements around a block that hold nothing else but a few labels, from the inside out. */
function wrappersOf(pre: Element): Element[] {
  const wrappers: Element[] = [];
  for (let inner = pre; inner.parent && wrappers.length < MAX_WRAPPERS; inner = inner.parent) {
    const { name, children } = inner.parent;
    if (!/^(div|figure|span|code|table|tbody|tr|td|\w+-.*)$/.test(name) || children.length > MAX_FRAME_NODES) break;
    const isLabel = (other: Element) =>
      other === inner || isGutter(other) || (labelOf(other) !== undefined && !isPre(other) && !find(other, isPre));
    if (!children.filter(isElement).every(isLabel)) break;
    wrappers.push(inner.parent);
  }
  return wrappers;
}

/**
 * Gives each variant in a block, such as the same example in two languages, a block of its own. A highlighter may wrap each
 * line or token in `<code>` too, so variants must differ in their class, and either have a switch or each name a language.
 */
export function splitCodeVariants(pre: Element): void {
  const codes = pre.children.filter(isElement).filter(({ name }) => name === "code");
  if (codes.length < 2 || codes.some((code) => code.has(Hint.line | Hint.eyeOnly | Hint.readerOnly))) return;
  const isCodeOrControl = (node: Node) =>
    isElement(node) && (/^(code|label|select)$/.test(node.name) || isLeftOut(node));
  if (pre.children.some((node) => !isCodeOrControl(node) && textOf(node).trim() !== "")) return;
  const differIn = (read: (code: Element) => string | undefined) => new Set(codes.map(read)).size === codes.length;
  const hasSwitch = pre.children.some((node) => isElement(node) && /^(input|select)$/.test(node.name));
  const areTouching = pre.children.every(isElement) && codes.every((code) => /\S\s+\S/.test(textOf(code)));
  const areNamed = codes.every(declaredLanguage) && (areTouching || differIn(declaredLanguage));
  const kindOf = (code: Element) => `${code.attribute("class")} ${declaredLanguage(code)}`;
  if (!(hasSwitch || areNamed) || !differIn(kindOf) || !differIn(textOf)) return;
  // A variant that is switched off is content, as an inactive tab is.
  for (const code of codes) code.hints &= ~Hint.hidden;
  const blocks = codes.map((code) => new Element("pre", pre.attributes).adopt([code]));
  pre.become("div", pre.attributes, blocks);
}

/** Turns a preformatted element, or the source of a diagram, into a `pre` with one text. */
export function recogniseCode(pre: Element): boolean {
  const code = pre.children.filter(isElement).find(({ name }) => name === "code");
  const around = [pre.parent, pre.parent?.parent].filter((one) => one?.name === "div") as Element[];
  const declared = [code ?? pre, pre, ...around].map(declaredLanguage).find(Boolean);
  const language = pre.has(Hint.diagram) ? "mermaid" : (declared ?? "");
  const reader = new CodeReader();
  reader.read(pre, "");
  const diff = reader.diff(language);
  // A terminal that shows the text would obey control characters.
  const text = (diff ?? reader.text()).replace(/[^\P{Cc}\t\n]/gu, (char) => (char === "\r" ? "\n" : "\ufffd"));
  const title = pre.attribute("data-title") ?? pre.attribute("data-filename");
  const attributes = [...(title ? ["title", title] : []), ...(diff ? ["diff", ""] : [])];
  if (language) attributes.push("language", NO_LANGUAGE.test(language) ? "" : language);
  pre.become("pre", attributes, [text, ...reader.anchors]);
  return text !== "";
}

/** Takes the language and the title from the frame around a block, and drops its badge, gutter and buttons. */
export function recogniseCodeFrame(pre: Element): void {
  const wrappers = wrappersOf(pre);
  const declared = pre.attribute("language") ?? wrappers.map(declaredLanguage).find(Boolean);
  let language = NO_LANGUAGE.test(declared ?? "") ? "" : declared;
  let title = pre.attribute("title");
  const frames = wrappers.slice(0, wrappers.findLastIndex((one) => one.has(Hint.code) || one.name === "figure") + 1);
  const isPart = (part: Element) => part === pre || wrappers.includes(part);
  const sort = (part: Element): void => {
    if (isPart(part)) return;
    if (part.name === "button" || part.has(Hint.readerOnly | Hint.decoration) || isGutter(part)) part.clear();
    const isBadge = classesOf(part).some((name) => /(^|-)lang(uage)?(-label|-name|-badge)?$/.test(name));
    // A caption with a link is a sentence about the code.
    if (part.name === "dt" || (part.name === "a" && labelOf(part))) return;
    for (const inner of part.children.filter(isElement)) sort(inner);
    const text = labelOf(part);
    if (!text || find(part, (inner) => inner.name === "#formula" || (inner.name === "a" && labelOf(inner) !== "")))
      return;
    if (text.toLowerCase() === declared || (isBadge && /^[\w+#.-]+$/.test(text))) language ??= text.toLowerCase();
    else if (!title && !/^h\d$/.test(part.name) && (part.has(Hint.title) || part.name === "figcaption")) title = text;
    else if (!/^cop(y|ied)( code| to clipboard)?!?$/i.test(text)) return;
    part.clear();
  };
  for (const frame of frames) for (const part of frame.children.filter(isElement)) sort(part);
  if (NO_LANGUAGE.test(language ?? "")) language = "";
  pre.attributes = ["language", language ?? "", "title", title ?? "", ...pre.attributes];
}

const countsUp = (numbers: string[]): boolean =>
  numbers.every((number, at) => Number(number) === Number(numbers[0]) + at);

/** Recognises code that is laid out as a table, with its line numbers in one cell or with a row for each line. */
export function recogniseCodeTable(table: Element): void {
  const first = find(table, ({ name }) => name === "td");
  if (
    !first ||
    !(
      first.has(Hint.gutter) ||
      table.has(Hint.code) ||
      first.children.some((child) => isElement(child) && isPre(child))
    )
  )
    return;
  const rows = findOutermost(table, ({ name }) => name === "tr").map((row) => row.children.filter(isElement));
  const title = rows[0]?.length === 1 && rows[0][0].name === "th" ? rows.shift()?.[0] : undefined;
  const codes = rows.map((cells) => cells[cells.length - 1]);
  if (rows.length === 0 || rows.some((cells) => cells.length < 2)) return;
  const gutters = rows.flatMap((cells) => cells.slice(0, -1));
  const hasBlock = rows.length === 1 && find(codes[0], isPre) !== undefined;
  const isNumbered = hasBlock && /^[\d\s]+$/.test(textOf(first)) && countsUp(textOf(first).trim().split(/\s+/));
  if (!(isNumbered && gutters.length === 1) && !gutters.every(isGutter)) return;
  if (hasBlock) title?.become("figcaption");
  if (hasBlock) table.become("div", table.attributes, [title ?? "", ...codes[0].children]);
  else if (!title && (table.has(Hint.code) || codes.some((cell) => cell.has(Hint.code)))) {
    for (const cell of codes) {
      cell.become("div");
      cell.hints = (cell.hints | Hint.line) & ~Hint.gutter;
    }
    table.become("pre", table.attributes, codes);
  }
}
