import { Failure } from "./failure.js";

const LF = 10;
const MAX_LINE_BYTES = 16 * 1024;
const SIZE_LINE = /^0*([\da-f]{1,12})[ \t\r]*(?:;|\n)/i;

/** Parses a chunked body as browsers do. Lines may end in a bare LF, and sizes may be followed by spaces. */
export class ChunkReader {
  readonly #onData: (bytes: Buffer) => void;
  #expect: "size" | "chunk-end" | "trailer" = "size";
  /** The number of data bytes that remain in the current chunk. */
  #remaining = 0;
  #line = "";

  constructor(onData: (bytes: Buffer) => void) {
    this.#onData = onData;
  }

  /** Whether the last chunk has arrived. Browsers do not require the blank line after it. */
  get complete(): boolean {
    return this.#expect === "trailer";
  }

  /** Returns how many bytes follow the body, or -1 if the body has not ended. */
  write(bytes: Buffer): number {
    for (let at = 0, end = 0; at < bytes.length; at = end) {
      if (this.#remaining > 0) {
        end = Math.min(at + this.#remaining, bytes.length);
        this.#remaining -= end - at;
        this.#onData(bytes.subarray(at, end));
        continue;
      }
      end = bytes.indexOf(LF, at) + 1 || bytes.length;
      this.#line += bytes.toString("latin1", at, end);
      if (this.#line.length > MAX_LINE_BYTES) throw malformed();
      if (bytes[end - 1] === LF && this.#takeLine()) return bytes.length - end;
    }
    return -1;
  }

  /** Returns true for the line that ends the body. */
  #takeLine(): boolean {
    const line = this.#line;
    this.#line = "";
    const blank = line === "\r\n" || line === "\n";
    if (this.#expect === "trailer") return blank;
    if (this.#expect === "chunk-end") {
      if (!blank) throw malformed();
      this.#expect = "size";
      return false;
    }
    const size = SIZE_LINE.exec(line)?.[1];
    if (size === undefined) throw malformed();
    this.#remaining = Number.parseInt(size, 16);
    this.#expect = this.#remaining === 0 ? "trailer" : "chunk-end";
    return false;
  }
}

const malformed = () => new Failure("protocol", "the chunks of the body are malformed");
