import { Numbering } from "../util/numbering.js";
import type { Picture } from "./picture.js";

/** A box's id is its label with punctuation replaced by `_`. Duplicates get the suffix `_2`, `_3` and so on. */
export function idsOf(picture: Picture): (box: number) => string {
  // The ids share one buffer, because there may be a million and each is needed for every link to its box.
  let bytes = Buffer.alloc(4096);
  const starts = new Uint32Array(picture.size + 1);
  const id = (box: number) => bytes.toString("utf8", starts[box], starts[box + 1]);
  // Every box adds exactly one new id, so the number of an id is the number of its box.
  const taken = new Numbering(id);
  const lastSuffix = new Int32Array(picture.size).fill(1);
  for (let box = 0; box < picture.size; box++) {
    const wanted = picture.label(box).replace(/[^\p{L}\p{M}\p{N}]/gu, "_") || "_";
    const holder = taken.add(wanted);
    let unique = wanted;
    for (let owner = holder; owner !== box; owner = taken.add(unique)) unique = `${wanted}_${++lastSuffix[holder]}`;
    if (starts[box] + 3 * unique.length > bytes.length) bytes = Buffer.concat([bytes], 2 * bytes.length);
    starts[box + 1] = starts[box] + bytes.write(unique, starts[box]);
  }
  return id;
}
