import { Bytes, copy, MIXER, sameBytes } from "./bytes";

// These must match the link kinds in src/core/links.ts.
export const FOLLOW: u32 = 0;
export const HINT: u32 = 1;
export const INVALID: u32 = 2;

const FIRST_SLOTS: u32 = 512;
/** The seed is random, so that no page can be crafted to collide. The order of a set does not depend on it. */
let seed: u64 = 0;

export function seedSets(value: u32): void {
  seed = u64(value) * MIXER;
}

export function lengthOf(entry: usize): usize {
  return load<u32>(entry) >> 2;
}

export function kindOf(entry: usize): u32 {
  return load<u32>(entry) & 3;
}

export function nextEntry(entry: usize): usize {
  return entry + 4 + ((lengthOf(entry) + 3) & ~3);
}

@unmanaged
class Slot {
  hash: u32;
  /** The entry's index plus one, because 0 marks a free slot. */
  number: u32;
  offset: usize;
}

/** A set of texts in insertion order. It has the layout of a `LinkList`, so the set of links is returned as it is. */
@unmanaged
export class TextSet extends Bytes {
  count: u32;
  slots: usize;
  slotCount: u32;

  reset(): void {
    this.release();
    this.count = 0;
    this.slotCount = 0;
  }

  /** Reserves room for a text of at most `length` bytes, which `commit` then adds without copying it. */
  draft(length: usize): usize {
    return inline.always(this.reserve(length + 4)) + 4;
  }

  add(start: usize, end: usize, kind: u32): u32 {
    copy(this.draft(end - start), start, end - start);
    return this.commit(end - start, kind);
  }

  /** Returns the index of the drafted text. A hint that is also followed becomes a followed link. */
  commit(length: usize, kind: u32): u32 {
    if (this.count >= this.slotCount >> 1) this.rehash();
    const text = this.end + 4;
    v128.store(text + length, i8x16.splat(0));
    const hash = hashOf(text, length);
    let index = hash;
    let slot = this.slotAt(index);
    for (; slot.number !== 0; slot = this.slotAt(++index)) {
      const entry = this.start + slot.offset;
      if (slot.hash !== hash || lengthOf(entry) !== length || !sameBytes(entry + 4, text, length)) continue;
      if (kind === FOLLOW && kindOf(entry) === HINT) store<u32>(entry, (length << 2) | FOLLOW);
      return slot.number - 1;
    }
    slot.hash = hash;
    slot.number = ++this.count;
    slot.offset = this.length;
    store<u32>(this.end, (length << 2) | kind);
    this.length = nextEntry(this.end) - this.start;
    return this.count - 1;
  }

  slotAt(index: u32): Slot {
    return changetype<Slot>(this.slots + offsetof<Slot>() * (index & (this.slotCount - 1)));
  }

  rehash(): void {
    const old = this.slots;
    const oldEnd = old + offsetof<Slot>() * this.slotCount;
    this.slotCount = max(FIRST_SLOTS, this.slotCount << 2);
    this.slots = heap.alloc(offsetof<Slot>() * this.slotCount);
    memory.fill(this.slots, 0, offsetof<Slot>() * this.slotCount);
    for (let at = old; at < oldEnd; at += offsetof<Slot>()) {
      const from = changetype<Slot>(at);
      if (from.number === 0) continue;
      let index = from.hash;
      while (this.slotAt(index).number !== 0) index++;
      const to = this.slotAt(index);
      to.hash = from.hash;
      to.number = from.number;
      to.offset = from.offset;
    }
  }
}

/** The text must be followed by zeros. */
function hashOf(start: usize, length: usize): u32 {
  let sum = seed + length;
  for (let at = start; at < start + length; at += 8) {
    sum = (sum ^ load<u64>(at)) * MIXER;
    sum ^= sum >> 32;
  }
  return u32((sum * MIXER) >> 32);
}
