import { limitOf, runsPerHash } from "../model/sketch.js";

/** Fewer pages than this share a text because they are copies. */
const MIN_PAGES = 3;
/** A page with fewer runs of words than this has no text of its own to speak of. */
const MIN_OWN_RUNS = 20;

/** The runs of words that many pages of a site repeat, such as a menu or a footer outside any landmark. */
export class Template {
  readonly #ofSite = new Set<number>();
  /** This includes the site's. */
  readonly #ofSections = new Set<number>();

  /** `sample` holds the sketches of distinct pages, beginning with the start page. */
  constructor(sample: readonly Uint32Array[]) {
    const counts = new Map<number, number>();
    for (const sketch of sample) for (const hash of sketch) counts.set(hash, (counts.get(hash) ?? 0) + 1);
    const onStartPage = new Set(sample[0]);
    // A full sketch only shows the hashes up to its last, so a hash is judged by the pages that could have shown it.
    const limits = sample.map(limitOf).sort((a, b) => a - b);
    for (const [hash, count] of counts) {
      if (count < MIN_PAGES) continue;
      const share = count / (sample.length - countBelow(limits, hash));
      if (share >= (onStartPage.has(hash) ? 0.5 : 0.9)) this.#ofSite.add(hash);
      if (this.#ofSite.has(hash) || share >= 0.05 + 12 / sample.length) this.#ofSections.add(hash);
    }
  }

  /** Returns the hashes of a page's own text. */
  removeFrom(sketch: Uint32Array): Uint32Array {
    const own = sketch.filter((hash) => !this.#ofSections.has(hash));
    // Many near copies look like a section with a template, except that nothing is left of them without it. The two
    // extra hashes allow for a short text that a sketch happens to miss.
    const hasOwnText = (own.length + 2) * runsPerHash(sketch) > MIN_OWN_RUNS;
    return hasOwnText ? own : sketch.filter((hash) => !this.#ofSite.has(hash));
  }
}

function countBelow(sorted: readonly number[], value: number): number {
  let [from, to] = [0, sorted.length];
  while (from < to) {
    const middle = (from + to) >>> 1;
    if (sorted[middle] < value) from = middle + 1;
    else to = middle;
  }
  return from;
}
