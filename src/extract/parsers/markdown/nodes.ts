// Reads the parser's tree from its buffer, where a node is a number. An object for each would cost more than the parsing.
import type { MdastReader } from "satteri";
import type { Padded } from "./padding.js";

/** The types that bear on links and anchors, by satteri's codes. These and the offsets below are those of its pinned version. */
const TYPES = {
  2: "heading",
  7: "html",
  8: "code",
  9: "definition",
  10: "text",
  13: "inlineCode",
  14: "break",
  15: "link",
  16: "image",
  17: "linkReference",
  18: "imageReference",
  19: "footnoteDefinition",
  25: "frontMatter",
  26: "frontMatter",
  27: "code",
  100: "jsxElement",
  101: "jsxElement",
  103: "expression",
} as const;
export type NodeType = (typeof TYPES)[keyof typeof TYPES];

/** Where a string is among the fields of a node. */
const FIELD = { main: 0, imageAlt: 8, definitionIdentifier: 16, referenceAlt: 20 };
/** In an expression, the parser writes this private-use character for a space of indentation. */
const INDENT = "\uf002";

export type Range = readonly [start: number, end: number];

export interface NodeVisitor {
  /** Returns true to visit the children, after which `leave` is called. */
  enter(node: number, type: NodeType): boolean;
  leave(node: number, type: NodeType): void;
}

/** The nodes of a Markdown or MDX text. All offsets are those of the text without its padding. */
export class MarkdownNodes {
  readonly #reader: MdastReader;
  readonly #padded: Padded | undefined;

  constructor(reader: MdastReader, padded?: Padded) {
    this.#reader = reader;
    this.#padded = padded;
  }

  /** Visits the nodes of those types in document order. It does not recurse, as lists may nest to any depth. */
  traverse(visitor: NodeVisitor): void {
    const reader = this.#reader;
    const stack = [0];
    for (let entry = stack.pop(); entry !== undefined; entry = stack.pop()) {
      // A parent comes up again as a negative number, when all its children have been visited.
      const node = entry < 0 ? ~entry : entry;
      const type: NodeType | undefined = TYPES[reader.getNodeType(node) as keyof typeof TYPES];
      if (type === undefined) reader.pushChildIds(node, stack);
      else if (entry < 0) visitor.leave(node, type);
      else if (visitor.enter(node, type)) {
        stack.push(~node);
        reader.pushChildIds(node, stack);
      }
    }
  }

  range(node: number): Range {
    const position = this.#reader.getPosition(node);
    const start = position?.start.offset ?? 0;
    const end = position?.end.offset ?? 0;
    return this.#padded ? [this.#padded.sourceOffset(start), this.#padded.sourceOffset(end)] : [start, end];
  }

  lastChild(node: number): number | undefined {
    return this.#reader.getChildIds(node).pop();
  }

  /** The URL of a link, an image or a definition, the identifier of a reference or a footnote, or else the content. */
  value(node: number): string {
    return this.#reader.fieldString(node, FIELD.main);
  }

  text(node: number): string {
    return this.#padded ? this.#padded.sourceText(this.value(node)) : this.value(node);
  }

  expression(node: number): string {
    return this.value(node).replaceAll(INDENT, " ");
  }

  alt(node: number, type: "image" | "imageReference"): string {
    return this.#reader.fieldString(node, type === "image" ? FIELD.imageAlt : FIELD.referenceAlt);
  }

  definitionIdentifier(node: number): string {
    return this.#reader.fieldString(node, FIELD.definitionIdentifier);
  }

  headingDepth(node: number): number {
    return this.#reader.fieldU8(node, FIELD.main, 1);
  }

  jsx(node: number): ReturnType<MdastReader["getMdxJsxElementData"]> {
    return this.#reader.getMdxJsxElementData(node);
  }
}
