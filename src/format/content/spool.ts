import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The texts of a small site fit in this many bytes, and need no file. */
const MAX_HELD_BYTES = 4_000_000;

/**
 * Frees bytes that have waited for long, which V8 would otherwise do only once it had 64 MB of such. The transfer gives
 * their memory to a young object. A short buffer may share its memory with others.
 */
export function discard({ buffer, length }: Uint8Array): void {
  if (length > Buffer.poolSize) structuredClone(buffer, { transfer: [buffer as ArrayBuffer] });
}

/** Holds texts until they are needed. Those of a large site wait in a temporary file that has no name. */
export class Spool {
  #held = 0;
  #written = 0;
  #file: number | undefined;

  /** Takes the bytes over, and returns a function that gives them back, once. */
  add(bytes: Uint8Array): () => Uint8Array {
    if (this.#held + bytes.length > MAX_HELD_BYTES) {
      writeFileSync(this.#open(), bytes);
      this.#written += bytes.length;
      const read = this.#readerOf(this.#written - bytes.length, bytes.length);
      discard(bytes);
      return read;
    }
    this.#held += bytes.length;
    return () => {
      this.#held -= bytes.length;
      return bytes;
    };
  }

  /** A closure that was made in `add` would keep the bytes in memory. */
  #readerOf(position: number, length: number): () => Uint8Array {
    return () => {
      const bytes = Buffer.allocUnsafe(length);
      readSync(this.#open(), bytes, 0, length, position);
      return bytes;
    };
  }

  #open(): number {
    if (this.#file !== undefined) return this.#file;
    const path = join(tmpdir(), `sitetrie-${randomUUID()}`);
    this.#file = openSync(path, "wx+", 0o600);
    unlinkSync(path);
    return this.#file;
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
  }
}
