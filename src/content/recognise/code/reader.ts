// The text of a block of code.

import { Hint } from "../../hints.js";
import { Trait } from "../../tags.js";
import { anchorOf, Element, isCell, isElement, type Node, textOf } from "../../tree.js";
import { recogniseMathMl } from "../formulas.js";
import { recogniseScript } from "../inline.js";

export const isPre = (element: Element): boolean => element.is(Trait.preformatted);

/** The class of a gutter is also found on the block that has one, so it takes numbers to make it a gutter. */
export const isGutter = (element: Element): boolean =>
  element.has(Hint.gutter | Hint.eyeOnly) && element.name !== "code" && /^[\d\s.:|]*$/.test(textOf(element));

export function isLeftOut(element: Element): boolean {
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
export class CodeReader {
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
