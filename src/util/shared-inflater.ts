// A zlib stream and an output buffer for each body cost more than the inflating itself. Node has no public way to
// reuse them synchronously, so this file alone uses the stream's private handle.

import { ignore } from "./errors.js";

/** The members of a zlib stream that `zlib.inflateRawSync` uses, from Node 10 to 26. */
interface InflateStream {
  readonly _handle?: {
    reset(): void;
    writeSync(
      flush: number,
      input: Uint8Array,
      from: number,
      length: number,
      out: Buffer,
      to: number,
      room: number,
    ): void;
  };
  /** The room that is left in the output, and the number of input bytes that were not used. */
  readonly _writeState: Uint32Array;
  readonly destroyed: boolean;
}

/** With this flag, input that ends too early is an error. */
const Z_FINISH = 4;

export interface Inflated {
  /** A view, which the next call overwrites. */
  readonly output: Buffer;
  /** The number of bytes that follow the compressed data. */
  readonly unused: number;
}

/** Inflates whole bodies into one buffer. */
export class SharedInflater {
  readonly #create: "createInflateRaw" | "createGunzip";
  readonly #output: Buffer;
  #stream: InflateStream | undefined;

  constructor(create: "createInflateRaw" | "createGunzip", maxOutputBytes: number) {
    this.#create = create;
    this.#output = Buffer.allocUnsafeSlow(maxOutputBytes);
  }

  /** Returns undefined if the data is invalid, the output is too long or the runtime has no such handle. */
  inflate(input: Uint8Array, start: number): Inflated | undefined {
    if (!this.#stream || this.#stream.destroyed) {
      const stream = process.getBuiltinModule("node:zlib")[this.#create]().on("error", ignore);
      this.#stream = stream as unknown as InflateStream;
    }
    const { _handle: handle, _writeState: state } = this.#stream;
    if (!handle?.writeSync || !state) return undefined;
    handle.reset();
    handle.writeSync(Z_FINISH, input, start, input.length - start, this.#output, 0, this.#output.length);
    if (this.#stream.destroyed || state[0] === 0) return undefined;
    return { output: this.#output.subarray(0, this.#output.length - state[0]), unused: state[1] };
  }
}
