// The scanner writes its JSON itself, because a large site has millions of link occurrences.
import { BACKSLASH, Bytes, byteAt, COMMA, DASH, hexDigit, lanes, QUOTE, SPACE } from "./bytes";

export const json = changetype<Bytes>(memory.data(offsetof<Bytes>()));

export function endArray(): void {
  if (byteAt(json.end - 1) === COMMA) json.length--;
  json.pushText("]");
}

/** Writes a number and a comma. */
export function writeNumber(value: i32): void {
  if (value < 0) json.push(DASH);
  let digits: usize = 1;
  for (let rest = u32(abs(value)); rest >= 10; rest /= 10) digits++;
  const start = json.reserve(digits + 1);
  let at = start + digits;
  store<u8>(at, COMMA);
  for (let rest = u32(abs(value)); at > start; rest /= 10) store<u8>(--at, 48 + (rest % 10));
  json.length += digits + 1;
}

/** Writes a string and a comma. */
export function writeString(start: usize, end: usize): void {
  json.push(QUOTE);
  let plain = start;
  for (let at = findEscaped(plain, end); at < end; at = findEscaped(plain, end)) {
    const byte = byteAt(at);
    json.append(plain, at);
    json.pushText("\\u00");
    json.push(hexDigit(byte >> 4));
    json.push(hexDigit(byte & 15));
    plain = at + 1;
  }
  json.append(plain, end);
  // A buffer always has spare bytes after its end.
  store<u16>(json.end, QUOTE | (COMMA << 8));
  json.length += 2;
}

/** Finds the first byte that a JSON string must escape. */
function findEscaped(start: usize, end: usize): usize {
  for (let at = start; at < end; at += 16) {
    const block = v128.load(at);
    const marks = v128.or(inline.always(lanes(block, QUOTE)), inline.always(lanes(block, BACKSLASH)));
    const hits = i8x16.bitmask(v128.or(marks, i8x16.lt_u(block, i8x16.splat(i8(SPACE)))));
    if (hits !== 0) return min(at + ctz(hits), end);
  }
  return end;
}
