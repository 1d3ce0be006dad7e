// The text of a field. Selectors still need the page's tree, so unlike the stages of content this leaves it as it is.

import { Hint } from "./hints.js";
import type { Budget } from "./selector.js";
import { names, Trait } from "./tags.js";
import type { Element, Node } from "./tree.js";
import { collapseSpaces } from "./white-space.js";

const NOT_TEXT = names("script style noscript template");
const APART = names("br button del option s strike svg");

/** Whether a reader never sees an element's text as one word with the text beside it. */
const standsApart = (element: Element): boolean =>
  element.isBlock || APART.has(element.name) || element.has(Hint.hidden | Hint.readerOnly | Hint.struck | Hint.block);

export class FieldTexts {
  /** The children that a shadow root or a slot shows in place of an element's own. */
  readonly #shown: ReadonlyMap<Element, Node[]> | undefined;
  readonly #budget: Budget;

  constructor(shown: ReadonlyMap<Element, Node[]> | undefined, budget: Budget) {
    this.#shown = shown;
    this.#budget = budget;
  }

  /** Returns the text on one line, unless the element is a block of code. */
  of(element: Element): string {
    const isCode = element.is(Trait.preformatted) || (element.name === "code" && element.parent?.name === "pre");
    const text = this.#collect(element, isCode, []).join("");
    return isCode ? text.trimEnd() : collapseSpaces(text).trim();
  }

  #collect(element: Element, isCode: boolean, parts: string[]): string[] {
    for (const child of this.#shown?.get(element) ?? element.children) {
      this.#budget.spend(typeof child === "string" ? 1 + child.length : 1);
      if (typeof child === "string") parts.push(child);
      else if (!NOT_TEXT.has(child.name)) this.#collectChild(child, isCode, parts);
    }
    return parts;
  }

  #collectChild(child: Element, isCode: boolean, parts: string[]): void {
    const gap = isCode ? (child.isBlock ? "\n" : "") : standsApart(child) ? " " : "";
    const separate = () => gap && parts.length > 0 && !parts[parts.length - 1].endsWith(gap) && parts.push(gap);
    if (isCode && child.name === "br") parts.push("\n");
    separate();
    const start = parts.length;
    this.#collect(child, isCode, parts);
    // A power, an index or raised cents must not become more digits of the number before them.
    const sign = child.name === "sup" ? "^" : child.name === "sub" ? "_" : "";
    if (sign && /\d/.test(parts[start - 1]?.at(-1) ?? "") && /^[-−+]?\d/.test(parts[start] ?? ""))
      parts[start] = sign + parts[start];
    separate();
  }
}
