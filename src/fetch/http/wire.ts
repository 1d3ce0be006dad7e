import { EventEmitter } from "node:events";
import type { OnReadOpts } from "node:net";

/**
 * What undici takes for its socket. It reads only what it is fed, at once and without a stream's buffering, which lets
 * an answer be mended on its way. This is all that undici uses of a socket, and why its version is pinned.
 */
export class Wire extends EventEmitter {
  destroyed = false;
  readonly write: (request: string) => void;
  #next: Buffer | null = null;

  constructor(write: (request: string) => void) {
    super();
    this.write = write;
    this.on("error", () => {});
  }

  feed(bytes: Buffer): void {
    if (this.destroyed) return;
    this.#next = bytes;
    this.emit("readable");
  }

  read(): Buffer | null {
    const bytes = this.#next;
    this.#next = null;
    return bytes;
  }

  destroy(error?: Error): this {
    if (this.destroyed) return this;
    this.destroyed = true;
    process.nextTick(() => {
      if (error) this.emit("error", error);
      this.emit("close");
    });
    return this;
  }

  /** Gets what follows the last answer of a connection. */
  unshift(): void {}

  /** undici knows a stream by this method. */
  pipe(): void {}
}

const INBOX_BYTES = 128 * 1024;
const LEAST_READ_BYTES = 16 * 1024;

/**
 * The memory that a plain socket reads into, used again for each answer. Left to itself, Node allocates for every read
 * and then copies what it has read.
 */
export class Inbox implements OnReadOpts {
  onBytes: (bytes: Buffer) => void = () => {};
  #space = Buffer.allocUnsafeSlow(INBOX_BYTES);
  #used = 0;

  readonly buffer = (): Buffer => {
    if (INBOX_BYTES - this.#used < LEAST_READ_BYTES) {
      this.#space = Buffer.allocUnsafeSlow(INBOX_BYTES);
      this.#used = 0;
    }
    return this.#used === 0 ? this.#space : this.#space.subarray(this.#used);
  };

  readonly callback = (length: number): boolean => {
    const start = this.#used;
    this.#used += length;
    this.onBytes(this.#space.subarray(start, this.#used));
    return true;
  };

  /** Nothing that was read is needed any more. */
  rewind(): void {
    this.#used = 0;
  }
}
