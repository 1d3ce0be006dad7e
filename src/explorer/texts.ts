// How texts are written into the blocks of the page.
import { printable, truncate } from "../util/text.js";
import type { Block } from "./data.js";

/** Items are packed in batches: large enough to be fast, and small enough that no block is ever whole in memory. */
export const BATCH_SIZE = 2000;

export type Pieces = Iterable<string | Uint8Array>;
export type Blocks = Generator<[Block, Pieces]>;

export function clip(text: string, maxLength: number): string {
  return text.length > maxLength ? `${truncate(text, maxLength)}…` : text;
}

/** Writes a JSON array of strings, in pieces. */
export function* texts<T>(items: ArrayLike<T>, textOf: (item: T) => string, escaped = printable): Pieces {
  yield "[";
  for (let from = 0; from < items.length; from += BATCH_SIZE) {
    const length = Math.min(BATCH_SIZE, items.length - from);
    const batch = Array.from({ length }, (_, at) => escaped(textOf(items[from + at])));
    yield (from > 0 ? "," : "") + JSON.stringify(batch).slice(1, -1);
  }
  yield "]";
}

/** Stores each distinct text once. The empty text has the index 0. The caller escapes the texts. */
export class Dictionary {
  readonly #indexes = new Map([["", 0]]);
  #room: number;

  constructor(maxLength: number) {
    this.#room = maxLength;
  }

  get isFull(): boolean {
    return this.#room <= 0;
  }

  find(text: string): number | undefined {
    return this.#indexes.get(text);
  }

  add(text: string): number {
    const known = this.find(text);
    if (known !== undefined) return known;
    this.#room -= text.length;
    return this.#indexes.set(text, this.#indexes.size).size - 1;
  }

  pieces(): Pieces {
    return texts([...this.#indexes.keys()], String, String);
  }
}
