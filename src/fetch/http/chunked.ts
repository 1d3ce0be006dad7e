import { Failure } from "./failure.js";

const LF = 10;
const MAX_LINE_BYTES = 16 * 1024;
const SIZE_LINE = /^0*([\da-f]{1,12})[ \t\r]*(?:;|\n)/i;

/** Takes a chunked body apart as a browser does: lines may end in LF alone, and sizes may be followed by spaces. */
export class ChunkReader {
  readonly #onData: (bytes: Buffer) => void;
  #expect: "size" | "gap" | "trailer" = "size";
  /** Bytes of data before the next line. */
  #left = 0;
  #line = "";

  constructor(onData: (bytes: Buffer) => void) {
    this.#onData = onData;
  }

  /** The last chunk has come: browsers do not insist on the blank line after it. */
  get whole(): boolean {
    return this.#expect === "trailer";
  }

  /** Returns how many bytes follow the body, or -1 while it goes on. */
  write(bytes: Buffer): number {
    for (let at = 0, end = 0; at < bytes.length; at = end) {
      if (this.#left > 0) {
        end = Math.min(at + this.#left, bytes.length);
        this.#left -= end - at;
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

  /** True at the line that ends the body. */
  #takeLine(): boolean {
    const line = this.#line;
    this.#line = "";
    const blank = line === "\r\n" || line === "\n";
    if (this.#expect === "trailer") return blank;
    if (this.#expect === "gap") {
      if (!blank) throw malformed();
      this.#expect = "size";
      return false;
    }
    const size = SIZE_LINE.exec(line)?.[1];
    if (size === undefined) throw malformed();
    this.#left = Number.parseInt(size, 16);
    this.#expect = this.#left === 0 ? "trailer" : "gap";
    return false;
  }
}

const malformed = () => new Failure("protocol", "the chunks of the body are malformed");
