import type { Prefetcher } from "./prefetcher.js";
import type { Walk } from "./walk.js";

/** Finds the doubtful URLs in a breadth-first queue that are within their family's budget whatever the others bring. */
export class Lookahead {
  readonly #walk: Walk;
  readonly #prefetcher: Prefetcher;
  #next = 0;

  constructor(walk: Walk, prefetcher: Prefetcher) {
    this.#walk = walk;
    this.#prefetcher = prefetcher;
  }

  advance(): void {
    const { queue, head, tree, traps } = this.#walk;
    for (this.#next = Math.max(this.#next, head); traps && this.#next < queue.length; this.#next++) {
      const id = queue.get(this.#next);
      if (traps.isSure(id)) continue;
      if (this.#walk.escapesTraps(this.#next)) this.#prefetcher.add(id, tree.depths.get(id));
      else if (traps.budgetFor(id, tree.parents.get(id)) > 0) return;
    }
  }
}
