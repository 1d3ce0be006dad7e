// Turns a block of code into a `pre` with one text. The other files here each read one part of its markup.

import { Hint } from "../../hints.js";
import { Trait } from "../../tags.js";
import { Element, find, isElement, labelOf, type Node, textOf } from "../../tree.js";
import { declaredLanguage, NO_LANGUAGE } from "./language.js";
import { markLineNumbers } from "./line-numbers.js";
import { CodeReader, isLeftOut } from "./reader.js";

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
