// Reads the parser's tree from its buffer, where a node is a number. An object for each would cost more than the parsing.
import type { MdastReader } from "satteri";
import type { Padded } from "./padding.js";

/** The types that bear on links and anchors, by satteri's codes. These and the offsets below are those of its pinned version. */
const TYPES = {
  1: "prose",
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
  21: "prose",
  25: "frontMatter",
  26: "frontMatter",
  27: "code",
  100: "jsxElement",
  101: "jsxElement",
  103: "expression",
} as const;
export type NodeType = (typeof TYPES)[keyof typeof TYPES];

/** The size of a node, and where its parts are, in 32-bit words. */
const NODE_WORDS = 13;
const WORD = { type: 1, start: 3, end: 4, firstChild: 9, childCount: 10 };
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
  /** The whole buffer, and the part of it that starts with the first node. */
  readonly #words: Uint32Array;
  readonly #nodes: Uint32Array;

  /** `reader` reads `buffer`, which holds the tree of `parsed`. */
  constructor(reader: MdastReader, buffer: Uint8Array, parsed: string, padded?: Padded) {
    const { nodesOffset, stringPoolOffset, stringPoolLen } = reader.header;
    this.#reader = reader;
    this.#padded = padded;
    this.#words = new Uint32Array(buffer.buffer, buffer.byteOffset, buffer.length >> 2);
    this.#nodes = this.#words.subarray(nodesOffset >> 2);
    reader.getString = stringReader(buffer.subarray(stringPoolOffset, stringPoolOffset + stringPoolLen), parsed);
  }

  /** Visits the nodes of those types in document order. It does not recurse, as lists may nest to any depth. */
  traverse(visitor: NodeVisitor): void {
    const nodes = this.#nodes;
    const children = this.#words.subarray(this.#reader.header.childrenOffset >> 2);
    const stack = new Int32Array(this.#reader.nodeCount + 1);
    for (let top = 0; top >= 0; ) {
      // A parent comes up again as a negative number, when all its children have been visited.
      const entry = stack[top--];
      const node = entry < 0 ? ~entry : entry;
      const at = node * NODE_WORDS;
      const type: NodeType | undefined = TYPES[(nodes[at + WORD.type] & 0xff) as keyof typeof TYPES];
      if (type !== undefined) {
        if (entry < 0) visitor.leave(node, type);
        if (entry < 0 || !visitor.enter(node, type)) continue;
        stack[++top] = ~node;
      }
      const first = nodes[at + WORD.firstChild];
      for (let child = first + nodes[at + WORD.childCount]; child > first; ) stack[++top] = children[--child];
    }
  }

  range(node: number): Range {
    const start = this.#nodes[node * NODE_WORDS + WORD.start];
    const end = this.#nodes[node * NODE_WORDS + WORD.end];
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

/**
 * The pool of strings starts with the parsed text, less its byte order mark. The parser's own reader would decode all of
 * that again, and this one only decodes what follows it.
 */
function stringReader(pool: Uint8Array, parsed: string): MdastReader["getString"] {
  const known = parsed[0] === "\ufeff" ? parsed.slice(1) : parsed;
  let added: string | undefined;
  return (offset, length) => {
    if (offset < known.length || length === 0) return known.slice(offset, offset + length);
    added ??= Buffer.from(pool.buffer, pool.byteOffset, pool.length).toString("utf8", Buffer.byteLength(known));
    return added.slice(offset - known.length, offset - known.length + length);
  };
}
