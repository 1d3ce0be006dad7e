// The header compression of HTTP/2 (RFC 7541). Header text is Latin-1, with one character for each byte.

import { headTooLarge, invalidHttp2 } from "../failure.js";
import { trimEndSpaces } from "../head.js";
import { MAX_HEAD_BYTES } from "../types.js";
import { decodeHuffman } from "./huffman.js";

type Field = readonly [name: string, value: string];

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
    .map((entry): Field => [entry.split("=")[0], entry.split("=")[1] ?? ""]);
const STATIC_NAMES = STATIC_TABLE.map(([name]) => name);

export const DEFAULT_TABLE_BYTES = 4096;
const FIELD_OVERHEAD = 32;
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

/** Decodes the header blocks of one connection, which must all pass through it in order. */
export class HeaderDecoder {
  /** The dynamic table, with the newest field last. */
  readonly #table: Field[] = [];
  #tableBytes = 0;
  #maxTableBytes = DEFAULT_TABLE_BYTES;
  #block: Buffer = Buffer.alloc(0);
  #at = 0;

  /** Returns names in lower case and values without surrounding spaces, in turn. */
  decode(block: Buffer): string[] {
    const fields: string[] = [];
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
      const field = first >= INDEXED ? this.#lookUp(this.#integer(0x7f)) : this.#literal(first >= ADDED);
      bytes += sizeOf(field);
      if (bytes > MAX_HEAD_BYTES) throw headTooLarge();
      fields.push(field[0], trimSpaces(field[1]));
    }
    return fields;
  }

  #literal(isAdded: boolean): Field {
    const index = this.#integer(isAdded ? 0x3f : 0x0f);
    const field: Field = [index === 0 ? this.#string().toLowerCase() : this.#lookUp(index)[0], this.#string()];
    if (!isAdded) return field;
    this.#table.push(field);
    this.#tableBytes += sizeOf(field);
    this.#evict();
    return field;
  }

  #evict(): void {
    while (this.#tableBytes > this.#maxTableBytes) this.#tableBytes -= sizeOf(this.#table.shift() as Field);
  }

  #lookUp(index: number): Field {
    const age = index - STATIC_TABLE.length;
    const field: Field | undefined = age > 0 ? this.#table[this.#table.length - age] : STATIC_TABLE[index - 1];
    if (!field) throw invalidHttp2();
    return field;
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

const sizeOf = (field: Field): number => field[0].length + field[1].length + FIELD_OVERHEAD;

const trimSpaces = (value: string): string => trimEndSpaces(value[0] <= " " ? value.replace(/^[ \t]+/, "") : value);
