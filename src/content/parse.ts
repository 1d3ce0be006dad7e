import type { TokenizerCallbacks } from "htmlparser2";
import { lazyRequire } from "../util/lazy-require.js";
import { names } from "./tags.js";
import type { Document } from "./tree.js";
import { TreeBuilder } from "./tree-builder.js";

const htmlparser2 = lazyRequire<typeof import("htmlparser2")>("htmlparser2");
const entities = lazyRequire<typeof import("entities/decode")>("entities/decode");

/** Attributes past this number are ignored, because each lookup reads through all that an element has. */
export const MAX_ATTRIBUTES = 128;

const NO_ATTRIBUTES: readonly string[] = [];
const RAW_TEXT = names("script style xmp");

/** Receives the tokenizer's offsets, and passes tags and text on to the tree builder. */
class TokenHandler implements TokenizerCallbacks {
  readonly builder = new TreeBuilder();
  baseHref: string | undefined;
  readonly #html: string;
  #tag = "";
  #attributes: string[] | undefined;
  #name = "";
  #value = "";
  /** The name of the element whose start tag was the last token. */
  #justOpened = "";

  constructor(html: string) {
    this.#html = html;
  }

  ontext(start: number, end: number): void {
    const text = this.#html.slice(start, end);
    this.builder.text(text.includes("&") && !RAW_TEXT.has(this.#justOpened) ? entities().decodeHTML(text) : text);
  }

  onopentagname(start: number, end: number): void {
    this.#tag = this.#html.slice(start, end).toLowerCase();
    this.#attributes = undefined;
  }

  onattribname(start: number, end: number): void {
    this.#name = this.#html.slice(start, end).toLowerCase();
    this.#value = "";
  }

  onattribdata(start: number, end: number): void {
    this.#value += this.#html.slice(start, end);
  }

  onattribend(): void {
    const value = this.#value.includes("&") ? entities().decodeHTMLAttribute(this.#value) : this.#value;
    if (this.#name === "href" && this.#tag === "base") this.baseHref ??= value;
    if (!this.#attributes) this.#attributes = [this.#name, value];
    else if (this.#attributes.length < 2 * MAX_ATTRIBUTES) this.#attributes.push(this.#name, value);
  }

  onopentagend(): void {
    this.#open(false);
  }

  onselfclosingtag(): void {
    this.#open(true);
  }

  onclosetag(start: number, end: number): void {
    this.#justOpened = "";
    this.builder.close(this.#html.slice(start, end).toLowerCase());
  }

  isInForeignContext(): boolean {
    return this.builder.inForeignContent;
  }

  #open(selfClosing: boolean): void {
    this.#justOpened = this.#tag;
    this.builder.open(this.#tag, this.#attributes ?? NO_ATTRIBUTES, selfClosing);
  }

  onattribentity(): void {}
  oncdata(): void {}
  oncomment(): void {}
  ondeclaration(): void {}
  onend(): void {}
  onprocessinginstruction(): void {}
  ontextentity(): void {}
}

/**
 * Parses a page in linear time. This uses htmlparser2's tokenizer without its parser, which searches all open elements for
 * each end tag.
 */
export function parseHtml(html: string): Document {
  const source = html.includes("\r") ? html.replace(/\r\n?/g, "\n") : html;
  const handler = new TokenHandler(source);
  const tokenizer = new (htmlparser2().Tokenizer)({ decodeEntities: false }, handler);
  tokenizer.write(source);
  tokenizer.end();
  return { root: handler.builder.root, baseHref: handler.baseHref };
}
