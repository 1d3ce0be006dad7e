import type { Element } from "./elements.js";

const IGNORE_ATTRIBUTE = "data-sitetrie-ignore";
/** These HTML elements have no end tag. */
const VOID_ELEMENT = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;

/** Follows the tags of a Markdown text, to tell what is inside an element with `data-sitetrie-ignore`. */
export class IgnoredElement {
  #name = "";
  /** How many elements of that name are open. */
  #depth = 0;

  get isOpen(): boolean {
    return this.#depth > 0;
  }

  /** Returns whether the element's own links are left out. A JSX element always has an end, whatever its name is. */
  open({ name, attributes, isJsx }: Element): boolean {
    if (!this.isOpen) {
      if (!attributes.some((attribute) => attribute.name === IGNORE_ATTRIBUTE)) return false;
      this.#name = name;
    }
    if (name === this.#name && (isJsx || !VOID_ELEMENT.test(name))) this.#depth++;
    return true;
  }

  close(name: string): void {
    if (this.isOpen && name === this.#name) this.#depth--;
  }
}
