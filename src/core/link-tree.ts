import { IntList } from "../util/packed-arrays.js";
import { codeOfReason, REASONS, type Reason } from "./records.js";

// The first four flags are stored in crawl files under these values.
export const START = 1;
export const ORPHAN = 2;
/** Requested as an outside link. */
export const EXTERNAL = 4;
/** Its redirects never end, which makes it `broken`. */
export const REDIRECT_LOOP = 8;
/** A link to it has been seen. */
export const DISCOVERED = 16;
const FLAG_BITS = 8;

/** What the walk decides about each URL: its place in the order, its parent and depth, and why it was left out. */
export class LinkTree {
  /** URL numbers, in the order of the records. */
  readonly order = new IntList();
  readonly parents = new IntList();
  readonly depths = new IntList();
  readonly #places = new IntList();
  readonly #flags = new IntList();

  setParent(id: number, parent: number, depth: number): void {
    this.parents.set(id, parent);
    this.depths.set(id, depth);
  }

  /** Gives a URL the next place, for good. With a `refusal`, it is a node that was not requested. */
  append(id: number, skipReason?: Reason): void {
    this.order.push(id);
    this.#places.set(id, this.order.length);
    this.mark(id, codeOfReason(skipReason) << FLAG_BITS);
  }

  /** -1 until it is settled. */
  position(id: number): number {
    return this.#places.get(id) - 1;
  }

  has(id: number): boolean {
    return this.#places.get(id) !== 0;
  }

  skipReason(id: number): Reason | undefined {
    const code = this.#flags.get(id) >>> FLAG_BITS;
    return code === 0 ? undefined : REASONS[code - 1];
  }

  mark(id: number, flag: number): void {
    this.#flags.set(id, this.#flags.get(id) | flag);
  }

  storedFlags(id: number): number {
    return this.#flags.get(id) & (START | ORPHAN | EXTERNAL | REDIRECT_LOOP);
  }

  is(id: number, flag: number): boolean {
    return (this.#flags.get(id) & flag) !== 0;
  }
}
