import { familyOf } from "../../core/families.js";
import { textHash } from "../page-text.js";
import type { BodyParser, ParsedDocument, ParserInput } from "../types.js";
import { Document } from "./document.js";
import { type Syntax, WINDOW_BYTES } from "./scanner.js";

/** More chunks than this are merged. A server that sends single bytes would otherwise cost an object for each. */
const MAX_CHUNKS = 256;

/** Parses HTML, SVG or CSS with the scanner. It scans windows of a fixed size, so the result cannot depend on chunking. */
export class MarkupParser implements BodyParser {
  wantsMore = true;
  readonly #syntax: Syntax;
  readonly #input: ParserInput;
  readonly #windowBytes: number;
  /** It is created on demand, because it holds a scanner, which most pages only need for a single call. */
  #document: Document | undefined;
  #chunks: Uint8Array[] = [];
  #length = 0;
  /** The windows that have been scanned, if the URL is in a family and the text is needed. */
  readonly #scanned: Buffer[] | undefined;

  constructor(syntax: Syntax, input: ParserInput) {
    this.#syntax = syntax;
    this.#input = input;
    this.#windowBytes = input.settings.windowBytes ?? WINDOW_BYTES;
    this.#scanned = this.#isPage && familyOf(input.url) !== undefined ? [] : undefined;
  }

  get #isPage(): boolean {
    return this.#syntax === "html" || this.#syntax === "xhtml";
  }

  get heldBytes(): number {
    return (this.#document?.heldBytes ?? 0) + (this.#scanned?.length ?? 0) * this.#windowBytes;
  }

  write(chunk: Uint8Array): void {
    if (!this.wantsMore) return;
    this.#chunks.push(chunk);
    this.#length += chunk.length;
    if (this.#chunks.length > MAX_CHUNKS) this.#chunks = [Buffer.concat(this.#chunks)];
    while (this.wantsMore && this.#length > this.#windowBytes) {
      this.wantsMore = this.#openDocument().read(this.#takeWindow(), false);
    }
  }

  end(truncated: boolean): ParsedDocument {
    const document = this.#openDocument();
    if (this.wantsMore) document.read(this.#chunks, true);
    // The scanner is about to serve another page, so a late write must not reach it.
    this.wantsMore = false;
    const chunks = this.#chunks;
    this.#chunks = [];
    const { url } = this.#input;
    const parsed = document.finish(truncated);
    const repeats = parsed.repeats === true;
    if (!repeats && !this.#scanned) return parsed;
    const body = Buffer.concat([...(this.#scanned ?? []), ...chunks]);
    return { ...parsed, textHash: textHash(body, url, repeats) };
  }

  #openDocument(): Document {
    this.#document ??= new Document(this.#syntax, this.#input);
    return this.#document;
  }

  #takeWindow(): Uint8Array[] {
    const window: Uint8Array[] = [];
    for (let room = this.#windowBytes; room > 0; ) {
      const chunk = this.#chunks[0];
      window.push(chunk.subarray(0, room));
      if (chunk.length > room) this.#chunks[0] = chunk.subarray(room);
      else this.#chunks.shift();
      room -= chunk.length;
    }
    this.#length -= this.#windowBytes;
    this.#scanned?.push(Buffer.concat(window));
    return window;
  }
}
