import { Numbering } from "../graph/numbering.js";
import { memo } from "./memo.js";
import type { Picture } from "./picture.js";

/** Each box's label with punctuation turned into `_`. One that is taken gets `_2`, `_3` and so on. */
export function idsOf(picture: Picture): (box: number) => string {
  const stem = (box: number) => picture.label(box).replace(/[^\p{L}\p{M}\p{N}]/gu, "_") || "_";
  const suffixes = new Int32Array(picture.size);
  const id = memo((box) => (suffixes[box] > 0 ? `${stem(box)}_${suffixes[box]}` : stem(box)));
  // Every box adds one new id, so the number of an id is its box.
  const taken = new Numbering(id);
  const lastSuffix = new Int32Array(picture.size).fill(1);
  for (let box = 0; box < picture.size; box++) {
    const wanted = stem(box);
    const holder = taken.add(wanted);
    if (holder === box) continue;
    do suffixes[box] = ++lastSuffix[holder];
    while (taken.add(`${wanted}_${suffixes[box]}`) !== box);
  }
  return id;
}
