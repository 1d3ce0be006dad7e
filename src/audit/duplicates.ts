import { UrlTable } from "../core/url-table.js";

/** The pages that have something in common with a page. */
export interface Duplicates {
  /** The number of pages in the group, with the page itself. */
  readonly count: number;
  readonly first: number;
}

/** Sorts nodes into groups of duplicates (union-find). The root of a group is its first node. */
export class Groups {
  readonly #parents: Int32Array;
  readonly #counts: Int32Array;
  /** The keys, and the first node with each. */
  readonly #keys = new UrlTable();
  readonly #firsts: Int32Array;

  constructor(size: number) {
    this.#parents = Int32Array.from({ length: size }, (_, node) => node);
    this.#counts = new Int32Array(size).fill(1);
    this.#firsts = new Int32Array(size + 1);
  }

  /** Puts a node with the earlier ones that have this key, and returns whether there are any. */
  add(node: number, key: string): boolean {
    const known = this.#keys.size;
    const id = this.#keys.add(key);
    if (id > known) this.#firsts[id] = node;
    else this.join(this.#firsts[id], node);
    return id <= known;
  }

  join(one: number, other: number): void {
    const [first, second] = [this.#rootOf(one), this.#rootOf(other)].sort((a, b) => a - b);
    if (first === second) return;
    this.#parents[second] = first;
    this.#counts[first] += this.#counts[second];
  }

  of(node: number): Duplicates | undefined {
    const first = this.#rootOf(node);
    const count = this.#counts[first];
    return count > 1 ? { count, first } : undefined;
  }

  #rootOf(node: number): number {
    const parents = this.#parents;
    let at = node;
    for (; parents[at] !== at; at = parents[at]) parents[at] = parents[parents[at]];
    return at;
  }
}
