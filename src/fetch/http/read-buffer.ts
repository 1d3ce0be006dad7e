import type { OnReadOpts } from "node:net";

const BUFFER_BYTES = 128 * 1024;
const MIN_READ_BYTES = 16 * 1024;

/**
 * The buffer that an HTTP/1.1 socket reads into, reused for each response. By default, Node allocates a buffer for
 * every read and then copies the bytes.
 */
export class ReadBuffer implements OnReadOpts {
  onBytes: (bytes: Buffer) => void = () => {};
  #space = Buffer.allocUnsafeSlow(BUFFER_BYTES);
  #used = 0;

  readonly buffer = (): Buffer => {
    if (BUFFER_BYTES - this.#used < MIN_READ_BYTES) {
      this.#space = Buffer.allocUnsafeSlow(BUFFER_BYTES);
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

  /** Reuses the buffer from its start. The caller must no longer need any bytes that were read. */
  rewind(): void {
    this.#used = 0;
  }
}
