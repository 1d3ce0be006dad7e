import { fstatSync, statSync, writeSync } from "node:fs";
import { ignore } from "../util/errors.js";

/** Any pipe takes this much without a reader, so a direct write does not keep Ctrl-C from being handled. */
const MAX_DIRECT_BYTES = 4096;

/** Node takes milliseconds to load its streams, so short output goes straight to the file or the pipe. */
export class StandardStream {
  readonly #name: "stdout" | "stderr";
  readonly #descriptor: number;
  #stream: NodeJS.WriteStream | undefined;
  #isTerminal: boolean | undefined;
  #written = 0;

  constructor(name: "stdout" | "stderr", descriptor: number) {
    this.#name = name;
    this.#descriptor = descriptor;
  }

  /** Returns Node's stream, which all later writes then use. */
  open(): NodeJS.WriteStream {
    // Each write handles its own failure, but an "error" event without a listener would crash the process.
    this.#stream ??= process[this.#name].on("error", ignore);
    return this.#stream;
  }

  get isTerminal(): boolean {
    this.#isTerminal ??= this.#isDevice() && this.open().isTTY === true;
    return this.#isTerminal;
  }

  /** Calls `done` once the data has left the process, or with the error. */
  write(data: string | Buffer, done?: (error?: Error | null) => void): void {
    const rest = this.isTerminal || this.#stream ? data : this.#writeDirectly(Buffer.from(data));
    if (this.#stream || rest.length > 0) this.open().write(rest, done);
    else done?.();
  }

  /** Returns what is left to write. */
  #writeDirectly(bytes: Buffer): Buffer {
    this.#written += bytes.length;
    try {
      return this.#written > MAX_DIRECT_BYTES ? bytes : bytes.subarray(writeSync(this.#descriptor, bytes));
    } catch {
      // The stream waits for a pipe that is full, and reports any other failure.
      return bytes;
    }
  }

  #isDevice(): boolean {
    const stats = fstatSync(this.#descriptor);
    return stats.isCharacterDevice() && stats.rdev !== statSync("/dev/null", { throwIfNoEntry: false })?.rdev;
  }
}

export const stdout = new StandardStream("stdout", 1);
export const stderr = new StandardStream("stderr", 2);
