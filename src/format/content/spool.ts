import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The texts of most sites fit in this many characters, and need no file. */
const MAX_HELD_LENGTH = 16_000_000;

/** Holds texts until they are read back in order. Those of a large site wait in a temporary file that has no name. */
export class Spool {
  /** Each text, or its length in the file. */
  readonly #texts: (string | number)[] = [];
  #length = 0;
  #file: number | undefined;

  add(text: string): void {
    this.#length += text.length;
    const bytes = this.#length > MAX_HELD_LENGTH ? Buffer.from(text) : undefined;
    if (bytes) writeFileSync(this.#open(), bytes);
    this.#texts.push(bytes?.length ?? text);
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
      if (typeof text === "string") yield text;
      else {
        const bytes = Buffer.allocUnsafe(text);
        position += readSync(this.#open(), bytes, 0, text, position);
        yield bytes.toString();
      }
    }
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
  }
}
