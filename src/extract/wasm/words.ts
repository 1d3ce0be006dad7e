// This file counts and hashes the words of the main text as they pass. It keeps no text, and can pause after any byte.
import { AMPERSAND, byteAt, MIXER } from "./bytes";
import {
  BLANK,
  classOf,
  code,
  decodeCharacter,
  decodeReference,
  endOfReference,
  INVISIBLE,
  LETTER,
  SYMBOL,
  UNSPACED,
} from "./characters";
import { decodeRun } from "./host";
import { reply } from "./page";
import { addHash, resetSketch } from "./sketch";

@unmanaged
class Words {
  /** The hash of the current word so far. */
  word: u64;
  /** The hashes of the last word and of the last two words of the block. */
  lastOne: u64;
  lastTwo: u64;
  pageHash: u64;
  mainHash: u64;
  /** The classes of the characters in the current word. */
  classes: u32;
  count: u32;
  inBlock: u32;
  /** The bytes of the next text that were read with a character which the end of a window divided. */
  readAhead: usize;
  inMain: bool;
  /** A `<main>` has had a word, so nothing outside one counts. */
  hasMain: bool;
}

export const words = changetype<Words>(memory.data(offsetof<Words>(), 8));
/** The class of each byte that is a whole character, and 0 for the others. */
const CLASSES = memory.data(256);
for (let byte: u32 = 0; byte < 0x80; byte++) if (byte !== AMPERSAND) store<u8>(CLASSES + byte, classOf(byte));

export function resetWords(): void {
  memory.fill(changetype<usize>(words), 0, offsetof<Words>());
  resetSketch();
}

export function readWords(start: usize, end: usize): void {
  if (words.hasMain && !words.inMain) return;
  let at = start + words.readAhead;
  while (at < end) {
    let found = u32(load<u8>(CLASSES + byteAt(at)));
    if ((found & (LETTER | SYMBOL)) !== 0) {
      let hash = words.word;
      let classes = words.classes;
      do {
        hash = (hash + byteAt(at)) * MIXER;
        classes |= found;
        found = load<u8>(CLASSES + byteAt(++at));
      } while (at < end && (found & (LETTER | SYMBOL)) !== 0);
      words.word = hash;
      words.classes = classes;
      if (at === end) break;
    }
    if (found === BLANK) {
      endWord();
      at++;
    } else {
      at = byteAt(at) === AMPERSAND ? readReference(at) : readCharacter(at);
    }
  }
  words.readAhead = at - end;
}

function readCharacter(start: usize): usize {
  const end = decodeCharacter(start);
  addCharacter(code);
  return end;
}

function readReference(start: usize): usize {
  const end = endOfReference(start);
  if (decodeReference(start, end)) {
    addCharacter(code);
  } else {
    decodeRun(start, end, false);
    for (let at = reply.start; at < reply.end; ) at = readCharacter(at);
  }
  return end;
}

function addCharacter(point: u32): void {
  const found = classOf(point);
  if (found === INVISIBLE) return;
  if (found === BLANK || found === UNSPACED) endWord();
  if (found === BLANK) return;
  words.word = (words.word + point) * MIXER;
  words.classes |= found;
  if (found === UNSPACED) endWord();
}

function chain(before: u64, word: u64): u64 {
  return rotl<u64>((before + word) * MIXER, 29);
}

function addRun(hash: u64): void {
  inline.always(addHash(u32(((hash ^ (hash >> 32)) * MIXER) >> 32)));
}

export function endWord(): void {
  const classes = words.classes;
  if (classes === 0) return;
  const word = words.word;
  words.word = 0;
  words.classes = 0;
  // A symbol that stands alone is not counted, but a change to it is a change of the text.
  words.pageHash = chain(words.pageHash, word);
  if (words.inMain) words.mainHash = chain(words.mainHash, word);
  if (classes === SYMBOL) return;
  if (words.inMain && !words.hasMain) {
    words.hasMain = true;
    words.count = 0;
    resetSketch();
  }
  words.count++;
  if (++words.inBlock >= 3) addRun(chain(words.lastTwo, word));
  words.lastTwo = chain(words.lastOne, word);
  words.lastOne = chain(0, word);
}

export function endBlock(): void {
  endWord();
  if (words.inBlock === 1) addRun(words.lastOne);
  if (words.inBlock === 2) addRun(words.lastTwo);
  words.inBlock = 0;
}
