// The header compression of HTTP/2 (RFC 7541). Header text is Latin-1, with one character for each byte.

import { headTooLarge, invalidHttp2 } from "../failure.js";
import { trimEndSpaces } from "../head.js";
import { MAX_HEAD_BYTES } from "../types.js";
import { decodeHuffman } from "./huffman.js";

interface Field {
  readonly name: string;
  /** Without surrounding spaces. */
  readonly value: string;
  /** The size that it has in a table. */
  readonly size: number;
}

/** A field that was written out, with its bytes. They are undefined if their meaning depends on the dynamic table. */
interface Literal {
  readonly field: Field;
  readonly bytes: readonly number[] | undefined;
}

const FIELD_OVERHEAD = 32;

function fieldOf(name: string, value = ""): Field {
  const trimmed = trimEndSpaces(value[0] <= " " ? value.replace(/^[ \t]+/, "") : value);
  return { name, value: trimmed, size: name.length + value.length + FIELD_OVERHEAD };
}

/** The static table starts at index 1. */
const STATIC_TABLE =
  `:authority|:method=GET|:method=POST|:path=/|:path=/index.html|:scheme=http|:scheme=https|:status=200|
:status=204|:status=206|:status=304|:status=400|:status=404|:status=500|accept-charset|accept-encoding=gzip, deflate|
accept-language|accept-ranges|accept|access-control-allow-origin|age|allow|authorization|cache-control|
content-disposition|content-encoding|content-language|content-length|content-location|content-range|content-type|cookie|
date|etag|expect|expires|from|host|if-match|if-modified-since|if-none-match|if-range|if-unmodified-since|last-modified|
link|location|max-forwards|proxy-authenticate|proxy-authorization|range|referer|refresh|retry-after|server|set-cookie|
strict-transport-security|transfer-encoding|user-agent|vary|via|www-authenticate`
    .split(/\|\n?/)
    .map((entry) => fieldOf(entry.split("=")[0], entry.split("=")[1]));
const STATIC_NAMES = STATIC_TABLE.map(({ name }) => name);

export const DEFAULT_TABLE_BYTES = 4096;
/** This is more fields than fit in the table. */
const TABLE_SLOTS = 256;
/** The literals of a longer block would take too much memory on an idle connection. */
const MAX_REMEMBERED_BYTES = 4096;
/** This says that the requests use no dynamic table. */
export const NO_TABLE = "\x20";

/** The first bits of a field say what it is. One with none of them is a literal that is not added to the table. */
const INDEXED = 0x80;
const ADDED = 0x40;
const RESIZE = 0x20;
const HUFFMAN = 0x80;

function encodeInteger(value: number, prefixMax: number): string {
  if (value < prefixMax) return String.fromCharCode(value);
  let text = String.fromCharCode(prefixMax);
  let rest = value - prefixMax;
  for (; rest >= 0x80; rest >>= 7) text += String.fromCharCode(0x80 | (rest & 0x7f));
  return text + String.fromCharCode(rest);
}

const encodeString = (text: string): string => encodeInteger(text.length, 0x7f) + text;

/** Requests are small, so their fields are neither compressed nor added to the table. */
export function encodeField(name: string, value: string): string {
  const index = STATIC_NAMES.indexOf(name) + 1;
  return encodeInteger(index, 0x0f) + (index === 0 ? encodeString(name) : "") + encodeString(value);
}

/** For so few bytes, these two loops are faster than the methods of `Buffer`. */
function copyOf(block: Buffer, start: number, end: number): number[] {
  const bytes: number[] = [];
  for (let at = start; at < end; at++) bytes.push(block[at]);
  return bytes;
}

function repeatsAt(block: Buffer, start: number, bytes: readonly number[]): boolean {
  if (start + bytes.length > block.length) return false;
  for (let at = 0; at < bytes.length; at++) if (block[start + at] !== bytes[at]) return false;
  return true;
}

/** Decodes the header blocks of one connection, which must all pass through it in order. */
export class HeaderDecoder {
  /** The dynamic table is a ring, which holds the fields from `#oldest` up to `#added`. */
  readonly #table: Field[] = [];
  #oldest = 0;
  #added = 0;
  #tableBytes = 0;
  #maxTableBytes = DEFAULT_TABLE_BYTES;
  /** The literals of the last block. Some servers, such as nginx, write out the same ones in every response. */
  #literals: Literal[] = [];
  #block: Buffer = Buffer.alloc(0);
  #at = 0;

  /** Returns names in lower case and values without surrounding spaces, in turn. */
  decode(block: Buffer): string[] {
    const fields: string[] = [];
    const literals: Literal[] = [];
    let bytes = 0;
    this.#block = block;
    for (this.#at = 0; this.#at < block.length; ) {
      const first = block[this.#at];
      if (first >= RESIZE && first < ADDED) {
        this.#maxTableBytes = this.#integer(0x1f);
        if (this.#maxTableBytes > DEFAULT_TABLE_BYTES) throw invalidHttp2();
        this.#evict();
        continue;
      }
      let field: Field;
      if (first >= INDEXED) field = this.#lookUp(this.#integer(0x7f));
      else {
        const literal = this.#literal(first >= ADDED ? 0x3f : 0x0f, this.#literals[literals.length]);
        literals.push(literal);
        field = literal.field;
        if (first >= ADDED) this.#add(field);
      }
      bytes += field.size;
      if (bytes > MAX_HEAD_BYTES) throw headTooLarge();
      fields.push(field.name, field.value);
    }
    this.#literals = block.length <= MAX_REMEMBERED_BYTES ? literals : [];
    return fields;
  }

  #literal(prefixMax: number, last: Literal | undefined): Literal {
    const start = this.#at;
    if (last?.bytes && repeatsAt(this.#block, start, last.bytes)) {
      this.#at += last.bytes.length;
      return last;
    }
    const index = this.#integer(prefixMax);
    const field = fieldOf(index === 0 ? this.#string().toLowerCase() : this.#lookUp(index).name, this.#string());
    return { field, bytes: index > STATIC_TABLE.length ? undefined : copyOf(this.#block, start, this.#at) };
  }

  #add(field: Field): void {
    this.#table[this.#added++ % TABLE_SLOTS] = field;
    this.#tableBytes += field.size;
    this.#evict();
  }

  #evict(): void {
    while (this.#tableBytes > this.#maxTableBytes) {
      const slot = this.#oldest++ % TABLE_SLOTS;
      this.#tableBytes -= this.#table[slot].size;
      // A field may be far larger than the table, and must not stay in memory.
      this.#table[slot] = STATIC_TABLE[0];
    }
  }

  #lookUp(index: number): Field {
    if (index > 0 && index <= STATIC_TABLE.length) return STATIC_TABLE[index - 1];
    const at = this.#added - (index - STATIC_TABLE.length);
    if (index === 0 || at < this.#oldest) throw invalidHttp2();
    return this.#table[at % TABLE_SLOTS];
  }

  #integer(prefixMax: number): number {
    let value = this.#block[this.#at++] & prefixMax;
    for (let shift = 0, hasMore = value === prefixMax; hasMore; shift += 7) {
      if (shift > 21) throw invalidHttp2();
      const byte = this.#block[this.#at++];
      value += (byte & 0x7f) << shift;
      hasMore = byte >= 0x80;
    }
    if (this.#at > this.#block.length) throw invalidHttp2();
    return value;
  }

  #string(): string {
    const block = this.#block;
    const isHuffman = block[this.#at] >= HUFFMAN;
    const length = this.#integer(0x7f);
    const start = this.#at;
    this.#at += length;
    if (this.#at > block.length) throw invalidHttp2();
    const text = isHuffman ? decodeHuffman(block, start, this.#at) : block.toString("latin1", start, this.#at);
    if (text === undefined || /[\0\r\n]/.test(text)) throw invalidHttp2();
    return text;
  }
}
