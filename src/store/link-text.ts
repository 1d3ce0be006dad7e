// The `links` column holds a JSON array of integers. It is the bulk of a crawl file, so it is converted as bytes.

const SPACE = 0x20;
const COMMA = 0x2c;
const MINUS = 0x2d;
const ZERO = 0x30;
const OPEN = 0x5b;
const CLOSE = 0x5d;
/** A sign, ten digits and a comma. */
const MAX_BYTES_PER_NUMBER = 12;
const scratch = Buffer.allocUnsafeSlow(64 * 1024);
let parsed = new Int32Array(1024);

/** It writes bytes backwards, because `join` would allocate a string per number. */
export function formatLinks(numbers: Int32Array): string {
  if (numbers.length === 0) return "[]";
  const maxBytes = MAX_BYTES_PER_NUMBER * numbers.length + 1;
  const bytes = maxBytes <= scratch.length ? scratch : Buffer.allocUnsafeSlow(maxBytes);
  let at = bytes.length;
  bytes[--at] = CLOSE;
  for (let i = numbers.length - 1; i >= 0; i--) {
    let rest = Math.abs(numbers[i]);
    do {
      const tens = (rest / 10) | 0;
      bytes[--at] = ZERO + rest - 10 * tens;
      rest = tens;
    } while (rest > 0);
    if (numbers[i] < 0) bytes[--at] = MINUS;
    bytes[--at] = i === 0 ? OPEN : COMMA;
  }
  return bytes.toString("latin1", at);
}

/** The SQL aggregate whose result `parseLinkRows` reads, as in `7[1,2]8[]`. */
export const LINK_ROWS = "CAST(group_concat(id || links, '') AS BLOB)";

/**
 * Calls `take` with each id and its links, in an array that is reused. It throws unless every row is a list of ids up
 * to `maxId`, which may be negative.
 */
export function parseLinkRows(bytes: Uint8Array, maxId: number, take: (id: number, links: Int32Array) => void): void {
  if (2 * parsed.length < bytes.length) parsed = new Int32Array(bytes.length);
  const links = parsed;
  let id = 0;
  let count = 0;
  let sign = 1;
  let number = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte >= ZERO && byte <= ZERO + 9) number = 10 * number + byte - ZERO;
    else if (byte === MINUS && number === 0) sign = -1;
    else if (byte > SPACE) {
      const isEmpty = byte === CLOSE && count === 0 && number === 0;
      if (!isEmpty && (number === 0 || number > maxId)) throw new Error("a link refers to an unknown URL");
      if (id === 0 ? byte !== OPEN : byte !== COMMA && byte !== CLOSE) throw new Error("a page's links are invalid");
      if (id === 0) id = number;
      else if (!isEmpty) links[count++] = sign * number;
      number = 0;
      sign = 1;
      if (byte !== CLOSE) continue;
      take(id, links.subarray(0, count));
      id = count = 0;
    }
  }
  if (id !== 0 || number !== 0) throw new Error("a page's links are invalid");
}
