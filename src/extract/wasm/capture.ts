// These functions collect text as a reader sees it: character references are decoded and white space is collapsed.
import { AMPERSAND, Bytes, byteAt, find, isSpace, SPACE } from "./bytes";
import { decodeRun } from "./host";
import { MAX_RUN_BYTES, MAX_TEXT_CHARACTERS } from "./limits";
import { reply } from "./page";

/** The text since the last tag. It is decoded as a whole, because a window may end inside a reference. */
const run = changetype<Bytes>(memory.data(offsetof<Bytes>()));

export function resetRun(): void {
  run.release();
}

export function extendRun(start: usize, end: usize): void {
  if (start === end) return;
  let to = run.reserve(MAX_RUN_BYTES - run.length);
  const limit = run.start + MAX_RUN_BYTES;
  for (let at = start; at < end && to < limit; at++) {
    const byte = byteAt(at);
    if (byte > SPACE || (byte !== 0 && !isSpace(byte))) store<u8>(to++, byte);
    else if (byte !== 0 && (to === run.start || byteAt(to - 1) !== SPACE)) store<u8>(to++, SPACE);
  }
  run.length = to - run.start;
}

/** Decodes the run and adds it to `capture`. */
export function endRun(capture: Capture, inAttribute: bool): void {
  if (run.length === 0) return;
  const isEncoded = find(run.start, run.end, AMPERSAND) < run.end;
  if (isEncoded) decodeRun(run.start, run.end, inAttribute);
  const text = isEncoded ? reply : run;
  capture.add(text.start, text.end);
  run.length = 0;
}

/** The first characters of an element's text, without white space at either end. */
@unmanaged
export class Capture extends Bytes {
  characters: u32;
  /** A space goes before the next character. */
  spaced: bool;

  clear(): void {
    this.length = 0;
    this.characters = 0;
    this.spaced = false;
  }

  add(start: usize, end: usize): void {
    this.reserve(end - start + 1);
    for (let at = start; at < end && this.characters <= MAX_TEXT_CHARACTERS; at++) {
      const byte = byteAt(at);
      if (isSpace(byte)) {
        this.spaced = true;
        continue;
      }
      const spaced = this.spaced && this.length > 0;
      this.spaced = false;
      // The length bounds a text of continuation bytes, which is not valid UTF-8.
      const startsCharacter = (byte & 0xc0) !== 0x80 || this.length >= 4 * this.characters;
      this.characters += u32(spaced) + u32(startsCharacter);
      if (this.characters > MAX_TEXT_CHARACTERS) return;
      if (spaced) store<u8>(this.start + this.length++, SPACE);
      store<u8>(this.start + this.length++, byte);
    }
  }
}
