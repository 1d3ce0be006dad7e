import { partitionPoint } from "../../../util/collections.js";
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

const DIRECTIVE = /(<!--|\{\s*\/\*)\s*sitetrie-ignore-next-line(?![a-z])/gi;
/** Few files have a directive, and its name alone is far quicker to search for. */
const DIRECTIVE_NAME = /sitetrie-ignore-next-line/i;
/** Blank lines do not count as the next line, in a quote either. */
const NEXT_LINE = /[^\r\n]*[\s>]*([^\r\n]*)/dy;

/** Finds the lines that follow `<!-- sitetrie-ignore-next-line -->`, or the same in a comment of MDX. */
export class IgnoredLines {
  /** In source order. */
  readonly #lines: { comment: number; start: number; end: number }[] = [];
  /** The comments that are only shown as code, and how many comments precede the end of the latest code. */
  readonly #shown = new Set<number>();
  #passed = 0;

  constructor(source: string) {
    let commentEnd = 0;
    let line = { start: 0, end: 0 };
    for (const { index, 1: opener } of DIRECTIVE_NAME.test(source) ? source.matchAll(DIRECTIVE) : []) {
      // Each search only starts where the last one has ended, which keeps the cost linear.
      if (index >= commentEnd) commentEnd = source.indexOf(opener === "<!--" ? "-->" : "*/", index);
      if (commentEnd < 0) break;
      if (commentEnd >= line.start) {
        NEXT_LINE.lastIndex = commentEnd;
        const [start, end] = NEXT_LINE.exec(source)?.indices?.[1] ?? [0, 0];
        line = { start, end };
      }
      this.#lines.push({ comment: index, ...line });
    }
  }

  /** Must be called in source order. */
  addCode(start: number, end: number): void {
    for (; this.#passed < this.#lines.length && this.#lines[this.#passed].comment < end; this.#passed++)
      if (this.#lines[this.#passed].comment >= start) this.#shown.add(this.#passed);
  }

  has(offset: number): boolean {
    if (this.#lines.length === 0) return false;
    const low = partitionPoint(this.#lines.length, (at) => this.#lines[at].start <= offset);
    return low > 0 && offset < this.#lines[low - 1].end && !this.#shown.has(low - 1);
  }
}
