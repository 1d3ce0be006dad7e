import { IntList } from "../util/int-list.js";
import { codeOfReason, REASONS, type Reason } from "./records.js";

// The first four flags are stored in crawl files under these values.
export const START = 1;
export const ORPHAN = 2;
/** The URL was requested as an external link. */
export const EXTERNAL = 4;
/** The URL's redirects never end, which makes it `broken`. */
export const REDIRECT_LOOP = 8;
/** The walk has seen a link to the URL. */
export const DISCOVERED = 16;
const FLAG_BITS = 8;

/** What the walk decides about each URL: its position in the order, its parent, its depth and why it was skipped. */
export class LinkTree {
  /** The URL ids, in the order of the records. */
  readonly order = new IntList();
  readonly parents = new IntList();
  readonly depths = new IntList();
  readonly #positions = new IntList();
  readonly #flags = new IntList();

  setParent(id: number, parent: number, depth: number): void {
    this.parents.set(id, parent);
    this.depths.set(id, depth);
  }

  /** Gives a URL the next position, which is final. A `skipReason` marks it as a node that was not requested. */
  append(id: number, skipReason?: Reason): void {
    this.order.push(id);
    this.#positions.set(id, this.order.length);
    this.mark(id, codeOfReason(skipReason) << FLAG_BITS);
  }

  /** Returns -1 for a URL that has not been appended. */
  position(id: number): number {
    return this.#positions.get(id) - 1;
  }

  has(id: number): boolean {
    return this.#positions.get(id) !== 0;
  }

  skipReason(id: number): Reason | undefined {
    const code = this.#flags.get(id) >>> FLAG_BITS;
    return code === 0 ? undefined : REASONS[code - 1];
  }

  mark(id: number, flag: number): void {
    this.#flags.set(id, this.#flags.get(id) | flag);
  }

  unmark(id: number, flag: number): void {
    this.#flags.set(id, this.#flags.get(id) & ~flag);
  }

  storedFlags(id: number): number {
    return this.#flags.get(id) & (START | ORPHAN | EXTERNAL | REDIRECT_LOOP);
  }

  is(id: number, flag: number): boolean {
    return (this.#flags.get(id) & flag) !== 0;
  }
}
