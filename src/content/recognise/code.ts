import { classesOf, Hint } from "../hints.js";
import { Trait } from "../tags.js";
import {
  anchorOf,
  Element,
  find,
  findOutermost,
  isCell,
  isElement,
  isWords,
  labelOf,
  type Node,
  textOf,
} from "../tree.js";
import { recogniseMathMl } from "./formulas.js";
import { recogniseScript } from "./inline.js";

const isPre = (element: Element): boolean => element.is(Trait.preformatted);

/** The class of a gutter is also found on the block that has one, so it takes numbers to make it a gutter. */
const isGutter = (element: Element): boolean =>
  element.has(Hint.gutter | Hint.eyeOnly) && element.name !== "code" && /^[\d\s.:|]*$/.test(textOf(element));

function isLeftOut(element: Element): boolean {
  if (element.name === "button" || element.name === "summary" || element.is(Trait.unrendered)) return true;
  if (element.hints === 0) return false;
  return element.has(Hint.hidden | Hint.readerOnly | Hint.decoration) || isPopup(element) || isGutter(element);
}

/** The element that a popup explains has such a class too, but comes first. */
const isPopup = (element: Element): boolean =>
  element.has(Hint.popup) &&
  (element.attribute("role") === "tooltip" || /popup|hover-info|tooltip-?text/.test(element.attribute("class") ?? ""));

/** The number of a callout is drawn as an icon, which is not copied. Its text for other media follows the icon. */
const isCalloutText = (element: Element, before: Node | undefined): boolean =>
  element.name === "b" && before !== undefined && isElement(before) && before.attribute("class") === "conum";

/** A narrower picture in code is an icon, and a wider one is a plot that the code has drawn. */
const MIN_FIGURE_WIDTH = 100;
const isFigure = (element: Element): boolean =>
  element.name === "img" && Number.parseInt(element.attribute("width") ?? "", 10) >= MIN_FIGURE_WIDTH;

type Edit = "" | "-" | "+";

function editOf(element: Element): Edit {
  if (element.name === "del" || element.name === "s" || element.has(Hint.removed)) return "-";
  return element.name === "ins" || element.has(Hint.added) ? "+" : "";
}

/** Reads the text of a code block as a reader would copy it. */
class CodeReader {
  readonly anchors: Element[] = [];
  readonly figures: Element[] = [];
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
        if (isLeftOut(child) || isCalloutText(child, children[index - 1])) continue;
        if (isFigure(child)) this.figures.push(child);
        if (child.name === "sup" || child.name === "sub") recogniseScript(child, children, index);
        else if (child.name === "math") recogniseMathMl(child);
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
    this.#owesBreak ||=
      !this.#atLineStart || (this.#texts.length === before && (line.has(Hint.line) || line.name === "li"));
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
  /(?:^|\s)(?:language-|(?:\S*highlight-)?lang-|highlight-(?:source-)?|brush: ?|src src-|(?:sourceCode|highlight) (?!sourceCode|\S*(?:tab-|highlight|wrap|line))(?:hl-)?)([\w+#.-]+)/;
/** These are taken for a language even where nothing says that they are one, as in `<pre class="rust">`. */
const COMMON_LANGUAGE =
  /(?:^|\s)(bash|c|cpp|csharp|css|go|haskell|html|java|javascript|js|json|julia|kotlin|lua|perl|php|python|r|ruby|rust|scala|sh|sql|swift|toml|ts|typescript|xml|yaml)(?!\S)/;
const NO_LANGUAGE = /^(auto|default|none|plain|plaintext|text|txt|undefined|wrap|wrapper|container|notranslate)$/;
/** A highlighter puts at most this many wrappers around a block, those of a table for its line numbers included. */
const MAX_WRAPPERS = 7;
const MAX_FRAME_NODES = 16;

function declaredLanguage(element: Element): string | undefined {
  const attribute =
    element.attribute("data-language") ?? element.attribute("data-lang") ?? element.attribute("language");
  const classes = element.attribute("class")?.slice(0, 500) ?? "";
  const bare = element.name === "pre" || element.name === "code" ? `${element.attribute("lang") ?? ""} ${classes}` : "";
  const name = attribute ?? LANGUAGE_CLASS.exec(classes)?.[1] ?? COMMON_LANGUAGE.exec(bare)?.[1];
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

const MAX_HEADER_DEPTH = 20;

/** Removes the bar with a language and a button that some pages put inside a block, and returns that language. */
function takeHeader(pre: Element): string | undefined {
  const isButton = ({ name }: Element) => name === "button";
  const wordsOf = (node: Node): string =>
    !isElement(node) ? node : isButton(node) || node.is(Trait.unrendered) ? "" : node.children.map(wordsOf).join("");
  for (let outer = pre, left = MAX_HEADER_DEPTH; left-- > 0; ) {
    const [first] = outer.children;
    if (first === undefined || !isElement(first) || !/^(div|code)$/.test(first.name) || first.has(Hint.line)) break;
    const isBar = first.name === "div" && outer.children.length > 1 && labelOf(first) && find(first, isButton);
    const word = isBar && !find(first, ({ name }) => name === "code") ? wordsOf(first).trim() : "";
    if (/^[a-z][\w+#-]{0,15}$/i.test(word) && wordsOf(outer).trim() !== word) {
      first.clear();
      return word.toLowerCase();
    }
    outer = first;
  }
  return undefined;
}

/** Marks the line numbers that no class names. They count up, one in each line, and are links or would run into the code. */
function markLineNumbers(pre: Element): void {
  let first = pre;
  for (let next: Node | undefined = pre; next !== undefined && isElement(next); ) {
    first = next;
    next = first.children.find((child) => !isElement(child) || (child.children.length > 0 && !isLeftOut(child)));
  }
  if (first === pre || !/^\s*\d+\s*$/.test(labelOf(first) ?? "")) return;
  const isAlike = (one: Element) => one.name === first.name && one.attribute("class") === first.attribute("class");
  const isNumber = (one: Element) => isAlike(one) && /^\d+$/.test(labelOf(one) ?? "");
  const numbers = findOutermost(pre, isNumber);
  if (numbers.length < 2 || !countsUp(numbers.map(textOf))) return;
  const linesOf = () => {
    const reader = new CodeReader();
    reader.read(pre, "");
    return reader.text().split("\n");
  };
  const numbered = linesOf();
  for (const number of numbers) number.hints |= Hint.gutter;
  const bare = linesOf();
  // Output may count up too, but its lines are marked up like the others.
  const isColumn =
    numbered.length > bare.length &&
    bare[0].trim() !== "" &&
    !find(pre, (one) => isAlike(one) && !isNumber(one) && isWords(textOf(one)) && !find(one, isAlike));
  const runsIn = isColumn || numbered.some((line) => /^\d+(?!\p{L}\p{L}\b|[sx]\b)\p{L}/u.test(line));
  if (bare.length !== numbers.length || !(first.name === "a" || runsIn))
    for (const number of numbers) number.hints &= ~Hint.gutter;
}

/** A blank line holds a space so that it keeps its height, and a line break beside its tags only lays the markup out. */
function trimLine(line: Element): void {
  const { children } = line;
  if (children.length === 1 && /^[ \xa0\n]$/.test(labelOf(line) ? "" : textOf(line))) line.children = [];
  else line.children = children.filter((node, at) => node !== "\n" || (at > 0 && at < children.length - 1));
}

/** Recognises code that a style sheet lays out in lines, without a `<pre>`. */
export function recogniseLooseCode(block: Element): void {
  const { name, children } = block;
  if (name === "div") {
    const lines = children.filter((child) => isElement(child) && child.name === "div" && child.has(Hint.line));
    // An icon to copy or download the code may come first.
    const parts =
      lines.length > 0
        ? children.filter(isElement).filter((part) => part.has(Hint.line) || isWords(labelOf(part) ?? "a"))
        : [];
    const isLines = lines.length > 0 && block.has(Hint.code) && parts[0] === lines[0] && !children.some(isWords);
    // What follows the lines is the text of their tooltips, each with an id by which a script finds it.
    const isTooltip = (part: Element) => part.has(Hint.line) || (part.name === "div" && anchorOf(part));
    if (isLines && parts.every(isTooltip) && !find(block, isPre)) {
      for (const line of lines as Element[]) trimLine(line);
      block.become("pre", block.attributes, lines);
      return;
    }
  }
  if (name !== "div" && name !== "code" && name !== "textarea") return;
  const isNamed = /code-?block/i.test(block.attribute("class") ?? "") && declaredLanguage(block) !== undefined;
  const isMonospace =
    block.has(Hint.spaced) && /mono|courier/i.test(`${block.attribute("style")} ${block.attribute("class")}`);
  const standsAlone =
    name === "code" &&
    block.parent?.name === "div" &&
    block.parent.children.length <= 3 &&
    !block.parent.children.some(isWords);
  const isBlock = name === "div" ? isNamed || isMonospace : name === "textarea" || block.has(Hint.block) || standsAlone;
  if (!isBlock || find(block, (inner) => inner.isBlock)) return;
  if (block.has(Hint.block) || isNamed || textOf(block).trim().includes("\n")) block.become("pre", block.attributes);
}

/** Turns a preformatted element, or the source of a diagram, into a `pre` with one text. */
export function recogniseCode(pre: Element): boolean {
  const code = pre.children.filter(isElement).find(({ name }) => name === "code");
  const around = [pre.parent, pre.parent?.parent].filter((one) => one?.name === "div") as Element[];
  const badge = takeHeader(pre);
  const declared = [code ?? pre, pre, ...around].map(declaredLanguage).find(Boolean) ?? badge;
  const language = pre.has(Hint.diagram) ? "mermaid" : (declared ?? "");
  markLineNumbers(pre);
  const reader = new CodeReader();
  reader.read(pre, "");
  const diff = reader.diff(language);
  // A terminal that shows the text would obey control characters.
  const text = (diff ?? reader.text()).replace(/[^\P{Cc}\t\n]/gu, (char) => (char === "\r" ? "\n" : "\ufffd"));
  const title = pre.attribute("data-title") ?? pre.attribute("data-filename");
  const attributes = [...(title ? ["title", title] : []), ...(diff ? ["diff", ""] : [])];
  if (language) attributes.push("language", NO_LANGUAGE.test(language) ? "" : language);
  // A notebook puts the number of each cell in a block of its own.
  const shown = /^(In |Out)?\[[\d ]+\]:$/.test(text) ? "" : text;
  pre.become("pre", attributes, [shown, ...reader.anchors, ...reader.figures]);
  return shown !== "";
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
  // Line numbers may lie beside a block in a wrapper that no class calls its frame.
  for (const part of frames.length === 0 ? (wrappers[0]?.children.filter(isElement) ?? []) : [])
    if (part !== pre && isGutter(part) && labelOf(part) !== "") part.clear();
  // A sign beside a block warns of something, such as that the example does not compile.
  const sign = wrappers[0]?.children.filter(isElement).find((part) => part.attribute("title") && labelOf(part) === "ⓘ");
  if (sign && !title) {
    title = sign.attribute("title");
    sign.clear();
  }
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
