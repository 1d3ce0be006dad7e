import { combinedHeader, type HeaderList } from "../../core/response.js";
import { Failure, headTooLarge } from "./failure.js";
import { MAX_HEAD_BYTES, type ResponseHead } from "./types.js";

const LF = 10;
const CR = 13;
const EMPTY = Buffer.alloc(0);
/** Browsers look this far for the status line, past a byte order mark or a stray line end. */
const MAX_LEADING_BYTES = 4;

const STATUS_LINE = /^HTTP(?:\/(\d)(?:\.(\d))?)?\S*[ \t]*(\d*)/i;
const FOLD = /\n[ \t]+/g;
/** A line that does not match, however malformed, is ignored. */
const FIELD = /\n([^\s:]+)[ \t]*:[ \t]*([^\r\n]*)/g;

/** The head of an HTTP/1 response. */
export interface Http1Head extends ResponseHead {
  readonly chunked: boolean;
  readonly keepAlive: boolean;
}

/** Parses the head of an HTTP/1 response as browsers do, which is far more lenient than a server's parser. */
export class HeadReader {
  /** The bytes that followed the head in the chunk that completed it. */
  rest: Buffer = EMPTY;
  /** Whether a status line has begun. */
  begun = false;
  #inHead = false;
  #text = "";
  /** How much of the blank line that ends a head has been seen: 1 for LF, 2 for LF CR. */
  #blank = 0;

  /**
   * Returns the head once it is complete, and skips 1xx responses. On a `reused` connection, any bytes before the
   * status line are taken to be left over from the previous response.
   */
  read(chunk: Buffer, reused: boolean): Http1Head | undefined {
    let bytes = chunk;
    while (bytes.length > 0) {
      if (!this.#inHead) bytes = this.#seekStatusLine(bytes, reused && !this.begun);
      const end = this.#findEnd(bytes);
      this.#text += bytes.toString("latin1", 0, end < 0 ? bytes.length : end);
      if (this.#text.length > MAX_HEAD_BYTES) throw headTooLarge();
      if (end < 0) break;
      const head = parseHead(this.#text);
      bytes = bytes.subarray(end);
      this.#text = "";
      this.#inHead = false;
      if (head.response.status < 100 || head.response.status > 199) {
        this.rest = bytes;
        return head;
      }
    }
    return undefined;
  }

  #seekStatusLine(chunk: Buffer, reused: boolean): Buffer {
    let bytes = chunk;
    if (this.#text !== "" || bytes.toString("latin1", 0, 5) !== "HTTP/") {
      const text = this.#text + bytes.toString("latin1");
      const start = text.search(reused ? /HTTP\/1\.[01] +\d{3}/i : /HTTP/i);
      if (!reused && (start < 0 ? text.length - 3 : start) > MAX_LEADING_BYTES) {
        throw new Failure("protocol", "the response is not HTTP");
      }
      this.#text = start < 0 ? text.slice(-16) : "";
      if (start < 0) return EMPTY;
      bytes = Buffer.from(text.slice(start), "latin1");
    }
    this.begun = this.#inHead = true;
    return bytes;
  }

  #findEnd(bytes: Buffer): number {
    let blank = this.#blank;
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at];
      if (byte === LF && blank !== 0) {
        this.#blank = 0;
        return at + 1;
      }
      blank = byte === LF ? 1 : byte === CR && blank === 1 ? 2 : 0;
    }
    this.#blank = blank;
    return -1;
  }
}

function parseHead(text: string): Http1Head {
  const line = STATUS_LINE.exec(text) as RegExpExecArray;
  if (line[3].length > 3) throw new Failure("protocol", "the status is not a three-digit number");
  const status = line[3] === "" ? 200 : Number(line[3]);
  const headers: string[] = [];
  const lines = text.search(FOLD) < 0 ? text : text.replaceAll("\r\n", "\n").replace(FOLD, " ");
  FIELD.lastIndex = 0;
  for (let field = FIELD.exec(lines); field; field = FIELD.exec(lines)) {
    headers.push(field[1].toLowerCase(), trimEndSpaces(field[2]));
  }
  const chunked = hasBody(status) && /\bchunked\b/i.test(combinedHeader(headers, "transfer-encoding") ?? "");
  const length = chunked ? undefined : bodyLength(status, headers);
  const connection = combinedHeader(headers, "connection") ?? "";
  const persistent =
    !/\bclose\b/i.test(connection) && ((line[1] === "1" && line[2] === "1") || /\bkeep-alive\b/i.test(connection));
  return { response: { status, headers }, length, chunked, keepAlive: persistent && (chunked || length !== undefined) };
}

const hasBody = (status: number): boolean => status !== 204 && status !== 304;

/** A `Content-Length` that is not a number is ignored. Two that differ make the end of the body ambiguous. */
export function bodyLength(status: number, headers: HeaderList): number | undefined {
  if (!hasBody(status)) return 0;
  const text = combinedHeader(headers, "content-length") ?? "";
  let first = text;
  if (text.includes(",")) {
    const lengths = new Set(text.split(",").map((length) => length.trim()));
    if (lengths.size > 1) throw new Failure("protocol", "the response has conflicting Content-Length values");
    [first] = lengths;
  }
  return /^\d{1,15}$/.test(first) ? Number(first) : undefined;
}

/** `trimEnd` would also remove the byte 0xA0, which can end a UTF-8 character. */
export function trimEndSpaces(value: string): string {
  let end = value.length;
  while (end > 0 && (value[end - 1] === " " || value[end - 1] === "\t")) end--;
  return value.slice(0, end);
}
