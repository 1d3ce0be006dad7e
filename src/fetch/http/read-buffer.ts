import type { OnReadOpts } from "node:net";

const INBOX_BYTES = 128 * 1024;
const MIN_READ_BYTES = 16 * 1024;

/**
 * The memory that a plain socket reads into, used again for each answer. Left to itself, Node allocates for every read
 * and then copies what it has read.
 */
export class ReadBuffer implements OnReadOpts {
  onBytes: (bytes: Buffer) => void = () => {};
  #space = Buffer.allocUnsafeSlow(INBOX_BYTES);
  #used = 0;

  readonly buffer = (): Buffer => {
    if (INBOX_BYTES - this.#used < MIN_READ_BYTES) {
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
