import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The texts of most sites fit in this much memory, and need no file. */
const MAX_HELD_BYTES = 16_000_000;

/** Holds texts until they are read back in order. Those of a large site wait in a temporary file that has no name. */
export class Spool {
  /** Each text, or its length in the file. */
  readonly #texts: (Buffer | number)[] = [];
  #bytes = 0;
  #file: number | undefined;

  add(text: string): void {
    const bytes = Buffer.from(text);
    this.#bytes += bytes.length;
    if (this.#bytes > MAX_HELD_BYTES) writeFileSync(this.#open(), bytes);
    this.#texts.push(this.#file === undefined ? bytes : bytes.length);
  }

  #open(): number {
    if (this.#file !== undefined) return this.#file;
    const path = join(tmpdir(), `sitetrie-${randomUUID()}`);
    this.#file = openSync(path, "wx+", 0o600);
    unlinkSync(path);
    return this.#file;
  }

  *[Symbol.iterator](): Generator<string> {
    let position = 0;
    for (const text of this.#texts) {
      const bytes = typeof text === "number" ? Buffer.allocUnsafe(text) : text;
      if (typeof text === "number") position += readSync(this.#open(), bytes, 0, text, position);
      yield bytes.toString();
    }
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
  }
}
