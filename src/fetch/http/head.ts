import { Failure } from "./failure.js";
import { type Head, MOST_HEAD_BYTES } from "./types.js";

const LF = 10;
const CR = 13;
const NOTHING = Buffer.alloc(0);
/** Browsers look this far for the status line, past a byte order mark or a stray line end. */
const MOST_JUNK = 4;

const STATUS_LINE = /^HTTP(?:\/(\d)(?:\.(\d))?)?\S*[ \t]*(\d*)/i;
const FOLD = /\n[ \t]+/g;
/** Finds the few fields that matter. Any other line, however malformed, is never looked at. */
const FIELD =
  /\n(con(?:tent-(?:type|length|encoding)|nection)|transfer-encoding|location|etag|last-modified|re(?:try-after|fresh)|set-cookie|x-robots-tag)[ \t]*:[ \t]*([^\r\n]*)/gi;

/** The head of an answer, in either version of HTTP. */
export class Fields implements Head {
  readonly status: number;
  contentType: string | undefined;
  contentEncoding: string | undefined;
  location: string | undefined;
  refresh: string | undefined;
  robotsTag: string | undefined;
  etag: string | undefined;
  lastModified: string | undefined;
  retryAfter: string | undefined;
  setCookie: string[] | undefined;
  length: number | undefined;
  chunked = false;
  keepAlive = false;
  #lengths: string | undefined;

  constructor(status: number) {
    this.status = status;
  }

  /** `name` is in lower case. */
  add(name: string, value: string): void {
    switch (name) {
      case "content-type":
        this.contentType = joined(this.contentType, value);
        break;
      case "content-length":
        this.#lengths = joined(this.#lengths, value);
        break;
      case "content-encoding":
        this.contentEncoding = joined(this.contentEncoding, value);
        break;
      case "transfer-encoding":
        this.chunked ||= /\bchunked\b/i.test(value);
        break;
      case "connection":
        if (/\bclose\b/i.test(value)) this.keepAlive = false;
        else this.keepAlive ||= /\bkeep-alive\b/i.test(value);
        break;
      case "location":
        if (value) this.location ??= value;
        break;
      case "refresh":
        this.refresh ??= value;
        break;
      case "x-robots-tag":
        this.robotsTag = joined(this.robotsTag, value);
        break;
      case "etag":
        this.etag ??= detached(value);
        break;
      case "last-modified":
        this.lastModified ??= detached(value);
        break;
      case "retry-after":
        this.retryAfter ??= value;
        break;
      case "set-cookie":
        this.setCookie ??= [];
        this.setCookie.push(value);
    }
  }

  /** Settles where the body ends, once every field is in. */
  finish(): this {
    if (this.status === 204 || this.status === 304) {
      this.chunked = false;
      this.length = 0;
    } else if (!this.chunked) {
      this.length = lengthOf(this.#lengths ?? "");
      if (this.length === undefined) this.keepAlive = false;
    }
    return this;
  }
}

/** Gathers the head of an HTTP/1 answer as a browser does, which is far more forgiving than a server's parser. */
export class HeadReader {
  /** What followed the head in the chunk that completed it. */
  rest: Buffer = NOTHING;
  /** A status line has begun. */
  begun = false;
  #inHead = false;
  #text = "";
  /** How much of the blank line that ends a head has been seen: 1 for LF, 2 for LF CR. */
  #blank = 0;

  /**
   * Returns the head once it is whole, passing over 1xx answers.
   * `reused`: the connection has served before, so whatever precedes the status line is left over from then.
   */
  read(chunk: Buffer, reused: boolean): Fields | undefined {
    let bytes = chunk;
    while (bytes.length > 0) {
      if (!this.#inHead) bytes = this.#seekStatusLine(bytes, reused && !this.begun);
      const end = this.#findEnd(bytes);
      this.#text += bytes.toString("latin1", 0, end < 0 ? bytes.length : end);
      if (this.#text.length > MOST_HEAD_BYTES) throw new Failure("protocol", "the headers are larger than 512 KB");
      if (end < 0) break;
      const head = parseHead(this.#text);
      bytes = bytes.subarray(end);
      this.#text = "";
      this.#inHead = false;
      if (head.status < 100 || head.status > 199) {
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
      if (!reused && (start < 0 ? text.length - 3 : start) > MOST_JUNK) {
        throw new Failure("protocol", "the answer is not HTTP");
      }
      this.#text = start < 0 ? text.slice(-16) : "";
      if (start < 0) return NOTHING;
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

function parseHead(text: string): Fields {
  const line = STATUS_LINE.exec(text) as RegExpExecArray;
  if (line[3].length > 3) throw new Failure("protocol", "the status is not a number of three digits");
  const head = new Fields(line[3] === "" ? 200 : Number(line[3]));
  head.keepAlive = line[1] === "1" && line[2] === "1";
  const lines = text.search(FOLD) < 0 ? text : text.replaceAll("\r\n", "\n").replace(FOLD, " ");
  FIELD.lastIndex = 0;
  for (let field = FIELD.exec(lines); field; field = FIELD.exec(lines)) {
    head.add(field[1].toLowerCase(), trimmed(field[2]));
  }
  return head.finish();
}

/** A length that is no number is no length. Two that differ leave the end of the body open to doubt. */
function lengthOf(text: string): number | undefined {
  let first = text;
  if (text.includes(",")) {
    const lengths = new Set(text.split(",").map((length) => length.trim()));
    if (lengths.size > 1) throw new Failure("protocol", "the answer gives two different lengths");
    [first] = lengths;
  }
  return /^\d{1,15}$/.test(first) ? Number(first) : undefined;
}

/** Not `trimEnd`, which would take the byte A0 from the end of UTF-8 text. */
function trimmed(value: string): string {
  let end = value.length;
  while (end > 0 && (value[end - 1] === " " || value[end - 1] === "\t")) end--;
  return value.slice(0, end);
}

/** A slice keeps the whole head in memory, and these values live until they are saved. Flattening makes a copy. */
const detached = (value: string): string => ` ${value}`.slice(1);

const joined = (earlier: string | undefined, value: string): string =>
  earlier === undefined ? value : `${earlier}, ${value}`;
