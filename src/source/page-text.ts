// Compares the text of a page with that of a document, for the pages whose paths do not tell their files.

import type { Graph } from "../core/graph.js";
import { decodeText } from "../extract/character-references.js";
import { PageFiles } from "../findings/page-files.js";
import { squeezed } from "../util/text.js";
import { SourceFile } from "./file.js";
import { hideMarkdownCode } from "./scan/code.js";
import { frontMatterOf } from "./scan/index.js";
import { fromBytes } from "./scan/types.js";

const MAX_PHRASES = 20;
/** A shorter phrase may be on any page. */
const MIN_PHRASE_LENGTH = 16;
/** A phrase ends at a line's end and at any markup that a page does not show. */
const MARKUP = /[\r\n\0[|]|\]\([^()]*\)|\]:.*|<[^<>]*>|\{[^{}]*\}|^[ \t]*\d+\./m;

export class PageTexts {
  readonly #files: PageFiles;
  readonly #phrases = new Map<SourceFile, string[]>();
  #last: { page: number; text: string | undefined } | undefined;

  constructor(graph: Graph) {
    this.#files = new PageFiles(graph);
  }

  /**
   * Returns the share of a document's first phrases that a page shows. It is undefined if the document has none, or if
   * the page is on a server, because a check keeps no text.
   */
  shareShown(page: number, file: SourceFile): number | undefined {
    const phrases = this.#phrases.get(file) ?? phrasesOf(file);
    this.#phrases.set(file, phrases);
    if (phrases.length === 0) return undefined;
    if (this.#last?.page !== page) this.#last = { page, text: this.#textOf(page) };
    const { text } = this.#last;
    return text === undefined ? undefined : phrases.filter((phrase) => text.includes(phrase)).length / phrases.length;
  }

  #textOf(page: number): string | undefined {
    const path = this.#files.pathOf(page);
    const html = path === undefined ? undefined : SourceFile.read(path)?.bytes;
    return html && lettersOf(html.replace(/<[^<>]*>/g, ""));
  }
}

const lettersOf = (bytes: string): string => squeezed(decodeText(fromBytes(bytes), false));

function phrasesOf({ bytes }: SourceFile): string[] {
  const phrases = hideMarkdownCode(bytes.slice(frontMatterOf(bytes).length)).split(MARKUP);
  return phrases
    .filter(({ length }) => length >= MIN_PHRASE_LENGTH)
    .map(lettersOf)
    .filter(({ length }) => length >= MIN_PHRASE_LENGTH)
    .slice(0, MAX_PHRASES);
}
