// The fast path reads nearly every byte of a real page: text, and well-formed tags that are entirely inside the window.
// It stops at the `<` of anything else, which the tokenizer then reads exactly as the standard says.
import { APOSTROPHE, byteAt, EQUALS, find, GT, isLetter, isSpace, LT, QUOTE, SLASH, SPACE } from "./bytes";
import { extendKey, lookUp } from "./names";
import { countTag } from "./open-elements";
import { page } from "./page";
import { locate } from "./position";
import { keep, tag } from "./tag";
import { endTag, startTag, Text, text, tree } from "./tree";

// V8 rebuilds a vector constant at each use, in four instructions. A constant in memory takes a single load.
const SPACES = memory.data<u8>([32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32], 16);
const LOW_BITS = memory.data<u8>([15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15], 16);
// These hold the characters that end a name, each in the SIMD lane given by its low four bits.
const TAG_ENDS = memory.data<u8>([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, u8(LT), 0, u8(GT), u8(SLASH)], 16);
const ATTRIBUTE_ENDS = memory.data<u8>([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, u8(EQUALS), u8(GT), u8(SLASH)], 16);
/** The bit that distinguishes lower case from upper case, in each of 8 bytes. */
const FOLD: u64 = (u64(0x20202020) << 32) | u64(0x20202020);

/** Reads the tokens that start before `limit` and end before `end`, which zeros follow. Returns where it stopped. */
export function scanFast(start: usize, limit: usize, end: usize): usize {
  let at = start;
  let from = start;
  while (at < limit) {
    const open = inline.always(find(from, limit, LT));
    if (tree.needsText && at < open) text(at, open);
    if (open === limit) return limit;

    const closing = byteAt(open + 1) === SLASH;
    const nameStart = open + 1 + usize(closing);
    if (!isLetter(byteAt(nameStart))) return open;
    at = inline.always(endOfName(nameStart, TAG_ENDS));
    const tagNameEnd = at;
    const key = inline.always(keyAt(nameStart, at));
    const name = inline.always(lookUp(key));
    if (byteAt(at) === GT && ((name.groups & tree.neededGroups) | u32(tree.needsEveryToken)) === 0) {
      // Most tags have no attributes. Searching from the `<` lets the CPU start before the name's length is known.
      inline.always(countTag(key, closing));
      from = open + 1;
      at++;
      continue;
    }
    if (byteAt(at) === LT) return open;

    let present: u64 = 0;
    let count: u32 = 0;
    let selfClosing = false;
    for (let byte = byteAt(at); byte !== GT; byte = byteAt(at)) {
      if (byte === SPACE) byte = byteAt(++at);
      if (byte === GT) break;
      if (byte <= SPACE || byte === SLASH || byte === EQUALS) {
        if (byte !== SLASH && !isSpace(byte)) return open;
        at++;
        selfClosing = byte === SLASH && byteAt(at) === GT;
        continue;
      }

      const nameEnd = inline.always(endOfName(at, ATTRIBUTE_ENDS));
      const attribute = inline.always(lookUp(inline.always(keyAt(at, nameEnd)))).attribute;
      let valueStart = nameEnd;
      let valueEnd = nameEnd;
      at = nameEnd;
      if (byteAt(at) === EQUALS) {
        const quote = byteAt(at + 1);
        if (quote === QUOTE || quote === APOSTROPHE) {
          valueStart = at + 2;
          valueEnd = inline.always(find(valueStart, end, quote));
          if (valueEnd === end) return open;
          at = valueEnd + 1;
        } else {
          if (quote <= SPACE) return open;
          valueStart = ++at;
          while (byteAt(at) > SPACE && byteAt(at) !== GT) at++;
          valueEnd = at;
        }
      }
      const bit = u64(1) << attribute;
      if (((tag.wanted | name.wants) & ~present & bit) !== 0) {
        present |= bit;
        inline.always(keep(count++, attribute, valueStart, valueEnd));
      }
    }
    from = ++at;

    if ((present | (name.groups & tree.neededGroups) | u32(tree.needsEveryToken)) === 0) {
      inline.always(countTag(key, closing));
      continue;
    }
    tag.key = key;
    tag.name = name;
    tag.present = present;
    tag.count = count;
    tag.selfClosing = selfClosing;
    if (closing) {
      endTag();
    } else {
      tag.nameStart = nameStart;
      tag.nameEnd = tagNameEnd;
      if (page.detail) locate(open);
      startTag();
      if (tree.text !== Text.Markup) break;
    }
  }
  return at;
}

/** Returns the address of the first space, control byte or character in `ends`. */
function endOfName(start: usize, ends: usize): usize {
  let at = start;
  let hits = 0;
  for (; ; at += 16) {
    const block = v128.load(at);
    const marks = i8x16.eq(block, i8x16.swizzle(v128.load(ends), v128.and(block, v128.load(LOW_BITS))));
    hits = i8x16.bitmask(v128.or(marks, i8x16.eq(block, i8x16.min_u(block, v128.load(SPACES)))));
    if (hits !== 0) break;
  }
  return at + ctz(hits);
}

/** Computes the same key as `extendKey`, but takes the first 8 bytes at once. */
function keyAt(start: usize, end: usize): u64 {
  let key = load<u64>(start) | FOLD;
  const length = end - start;
  if (length <= 8) return key & (u64.MAX_VALUE >> (64 - 8 * u64(length)));
  for (let i: usize = 8; i < length; i++) key = inline.always(extendKey(key, i, byteAt(start + i)));
  return key;
}
