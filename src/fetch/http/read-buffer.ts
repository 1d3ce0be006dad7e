import type { OnReadOpts } from "node:net";

const BUFFER_BYTES = 128 * 1024;
const MIN_READ_BYTES = 16 * 1024;

/**
 * The buffer that a socket reads into, reused for each response. By default, Node allocates a buffer for
 * every read and then copies the bytes.
 */
export class ReadBuffer implements OnReadOpts {
  #onBytes: ((bytes: Buffer) => void) | undefined;
  #space = Buffer.allocUnsafeSlow(BUFFER_BYTES);
  #used = 0;
  #isFree = false;

  /** Node asks for the place of the next read right after each callback, so a later `rewind` has no effect. */
  readonly buffer = (): Buffer => {
    if (this.#isFree) this.#used = 0;
    if (BUFFER_BYTES - this.#used < MIN_READ_BYTES) {
      this.#space = Buffer.allocUnsafeSlow(BUFFER_BYTES);
      this.#used = 0;
    }
    return this.#used === 0 ? this.#space : this.#space.subarray(this.#used);
  };

  readonly callback = (length: number): boolean => {
    const start = this.#used;
    this.#used += length;
    this.#isFree = false;
    this.#onBytes?.(this.#space.subarray(start, this.#used));
    return true;
  };

  /** Calls `onBytes` for each read from now on. Returns what has been read so far. */
  start(onBytes: (bytes: Buffer) => void): Buffer {
    this.#onBytes = onBytes;
    return this.#space.subarray(0, this.#used);
  }

  /** Reuses the buffer from its start. The caller must no longer need any bytes that were read. */
  rewind(): void {
    this.#isFree = true;
  }
}
