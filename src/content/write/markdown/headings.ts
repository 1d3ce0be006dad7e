import { anchorOf, type Element } from "../../tree.js";
import type { WrittenHeading } from "../../types.js";

/** Notes under which heading each id of a page ends up. An id belongs to the first block at or after it. */
export class Headings {
  readonly all: WrittenHeading[] = [];
  #pending: string[] = [];

  pass(element: Element): void {
    const id = anchorOf(element);
    if (id !== undefined) this.#pending.push(id);
  }

  /** Gives the ids that were passed to the last heading. */
  settle(): void {
    if (this.#pending.length === 0) return;
    for (const id of this.#pending) this.all.at(-1)?.ids.push(id);
    this.#pending = [];
  }
}
