import { Failure } from "./failure.js";

const LF = 10;
const MOST_LINE_BYTES = 16 * 1024;
const SIZE_LINE = /^0*([\da-f]{1,12})[ \t\r]*(?:;|\n)/i;

/**
 * Passes a chunked body on, and rewrites the lines between its chunks that browsers take and undici refuses: those that
 * end in LF alone, and sizes followed by spaces. Extensions and trailers are dropped.
 */
export class ChunkMender {
  readonly #pass: (bytes: Buffer) => void;
  #expect: "size" | "gap" | "trailer" | "nothing" = "size";
  /** Bytes of data before the next line. */
  #left = 0;
  /** The start of a line that the last write did not finish. */
  #held = "";

  constructor(pass: (bytes: Buffer) => void) {
    this.#pass = pass;
  }

  /** The last chunk has come: browsers do not insist on the blank line after it. */
  get whole(): boolean {
    return this.#expect === "trailer";
  }

  write(bytes: Buffer): void {
    let passed = 0;
    let at = 0;
    while (at < bytes.length && this.#expect !== "nothing") {
      const data = Math.min(this.#left, bytes.length - at);
      this.#left -= data;
      at += data;
      if (at === bytes.length) break;
      const end = bytes.indexOf(LF, at) + 1 || bytes.length;
      const text = bytes.toString("latin1", at, end);
      const mended = this.#mend(text);
      if (mended !== text) {
        if (at > passed) this.#pass(bytes.subarray(passed, at));
        if (mended instanceof Failure) throw mended;
        if (mended) this.#pass(Buffer.from(mended));
        passed = end;
      }
      at = end;
    }
    if (passed < bytes.length) this.#pass(bytes.subarray(passed));
  }

  #mend(text: string): string | Failure {
    const line = this.#held + text;
    this.#held = line.endsWith("\n") ? "" : line;
    if (line.length > MOST_LINE_BYTES) return malformed();
    if (this.#held) return "";
    const blank = line === "\r\n" || line === "\n";
    if (this.#expect === "size") {
      const size = SIZE_LINE.exec(line)?.[1];
      if (size === undefined) return malformed();
      this.#left = Number.parseInt(size, 16);
      this.#expect = this.#left === 0 ? "trailer" : "gap";
      return `${size}\r\n`;
    }
    if (!blank) return this.#expect === "gap" ? malformed() : "";
    this.#expect = this.#expect === "gap" ? "size" : "nothing";
    return "\r\n";
  }
}

const malformed = () => new Failure("protocol", "the chunks of the body are malformed");
