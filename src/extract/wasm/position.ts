// Lines and columns are counted on demand, so a crawl that needs none pays nothing.
import { byteAt, CR, LF, lanes } from "./bytes";

@unmanaged
class Position {
  line: u32;
  column: u32;
}

/** The position of the links that are being added. */
export const position = changetype<Position>(memory.data(offsetof<Position>()));
let cursor: usize = 0;
let line: u32 = 1;
let column: u32 = 1;
let afterCr = false;
/** The last two lines that a comment ignores. A link may follow the next such comment on an ignored line. */
let ignoredLine: u32 = 0;
let earlierIgnoredLine: u32 = 0;

export function resetPosition(start: usize): void {
  cursor = start;
  line = 1;
  column = 1;
  afterCr = false;
  ignoredLine = 0;
  earlierIgnoredLine = 0;
}

export function ignoreLine(number: u32): void {
  earlierIgnoredLine = ignoredLine;
  ignoredLine = number;
}

export function isLineIgnored(): bool {
  return ignoredLine !== 0 && (position.line === ignoredLine || position.line === earlierIgnoredLine);
}

/** Sets `position` to that of a byte in the window. The byte must not precede the one in the previous call. */
export function locate(at: usize): void {
  countTo(at);
  position.line = line;
  position.column = column;
}

/** The byte at `from` is about to move to `to`, the start of the next window. */
export function movePosition(from: usize, to: usize): void {
  countTo(from);
  cursor = to;
}

function countTo(end: usize): void {
  if (end <= cursor) return;
  let carried = i32(afterCr);
  for (let at = cursor; at < end; at += 16) {
    const block = v128.load(at);
    const inRange = (1 << i32(min(end - at, 16))) - 1;
    const crs = i8x16.bitmask(lanes(block, CR)) & inRange;
    const lfs = i8x16.bitmask(lanes(block, LF)) & inRange;
    // Every byte but a UTF-8 continuation byte starts a character.
    const characters = i8x16.bitmask(i8x16.gt_s(block, i8x16.splat(-65))) & inRange;
    if ((crs | lfs) === 0) {
      column += popcnt(characters);
    } else {
      line += popcnt(crs | (lfs & ~((crs << 1) | carried)));
      column = 1 + popcnt(characters >> (32 - clz(crs | lfs)));
    }
    carried = crs >> 15;
  }
  afterCr = byteAt(end - 1) === CR;
  cursor = end;
}
