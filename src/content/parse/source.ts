// The page that is being parsed, as character codes in the memory of ./wasm.

import { instantiate } from "../../instantiate.js";

interface Exports {
  readonly memory: { readonly buffer: ArrayBuffer; grow(pages: number): number };
  readonly PAGE: { readonly value: number };
  readonly SLOTS: { readonly value: number };
  /** Returns the position of the next of two characters, one of which must be in `END`. */
  search(from: number, one: number, other: number): number;
  /**
   * A site repeats most of its tags letter for letter, so what a piece of source means is kept in a slot. This returns the
   * slot of a piece, that slot plus `SLOTS` if the piece has just taken it, or else -1. Each `kind` has other meanings.
   */
  find(kind: number, start: number, end: number): number;
}

/** These follow the page, and end every loop over it. */
const END = "<>&\0";
const WASM_PAGE_BYTES = 65_536;
/** A search reads this far beyond what it finds. */
const VECTOR_BYTES = 16;

export class Source {
  readonly #wasm = instantiate<Exports>("tokenizer.wasm");
  readonly search = this.#wasm.search;
  readonly find = this.#wasm.find;
  readonly slots = this.#wasm.SLOTS.value;

  /** Returns the codes of a page, which are valid until the next call. */
  load(html: string): Uint16Array {
    const { memory, PAGE } = this.#wasm;
    const length = html.length + END.length;
    const missing = PAGE.value + 2 * length + VECTOR_BYTES - memory.buffer.byteLength;
    if (missing > 0) memory.grow(Math.ceil(missing / WASM_PAGE_BYTES));
    const bytes = Buffer.from(memory.buffer, PAGE.value, 2 * length);
    bytes.write(END, bytes.write(html, "utf16le"), "utf16le");
    return new Uint16Array(memory.buffer, PAGE.value, length);
  }
}
