import { Arena, Ints, offsetOf, pageOf } from "./packed.js";
import { codeOfReason, REASONS, type Reason, STATES, type State } from "./records.js";
import { UrlTable } from "./url-table.js";
import type { Outcome } from "./visitor.js";

/** Links kept in memory, 96 MB of them. Those of later pages are read from the file when they are needed. */
const MOST_LINKS_HELD = 24_000_000;
const NOT_HELD = -1;
const NONE = new Int32Array(0);

export type Summary = Pick<Outcome, "state" | "reason" | "status" | "type">;

/** The outcomes so far, by URL number, in packed arrays. It knows nothing of order: that is the walk's. */
export class Ledger {
  readonly urls = new UrlTable();
  /** Reads the links that are not held in memory. */
  readLinks: (id: number) => Int32Array = () => NONE;
  /** State in bits 0 to 2, reason in 3 to 7, status from 8. */
  private readonly summaries = new Ints();
  private readonly typeNumbers = new Ints();
  private readonly types: (string | undefined)[] = [undefined];
  private readonly numberOfType = new Map<string | undefined, number>([[undefined, 0]]);
  private readonly arena = new Arena();
  private readonly addresses = new Ints();
  private readonly counts = new Ints();
  private readonly mostLinksHeld: number;

  constructor(mostLinksHeld = MOST_LINKS_HELD) {
    this.mostLinksHeld = mostLinksHeld;
  }

  /** `links` are URL numbers, negative for a hint. */
  record(id: number, { state, reason, status = 0, type }: Summary, links: ArrayLike<number>): void {
    this.summaries.set(id, STATES.indexOf(state) | (codeOfReason(reason) << 3) | (status << 8));
    let typeNumber = this.numberOfType.get(type);
    if (typeNumber === undefined) {
      typeNumber = this.types.push(type) - 1;
      this.numberOfType.set(type, typeNumber);
    }
    this.typeNumbers.set(id, typeNumber);
    this.counts.set(id, links.length);
    if (links.length === 0) return;
    const held = this.arena.words + links.length <= this.mostLinksHeld;
    const address = held ? this.arena.allocate(links.length) : NOT_HELD;
    if (held) this.arena.pages[pageOf(address)].set(links, offsetOf(address));
    this.addresses.set(id, address);
  }

  forget(id: number): void {
    this.summaries.set(id, 0);
    this.typeNumbers.set(id, 0);
    this.counts.set(id, 0);
  }

  has(id: number): boolean {
    return this.summaries.get(id) !== 0;
  }

  /** `pending` for a URL without an outcome. */
  state(id: number): State {
    return STATES[this.summaries.get(id) & 7];
  }

  reason(id: number): Reason | undefined {
    const code = (this.summaries.get(id) >>> 3) & 31;
    return code === 0 ? undefined : REASONS[code - 1];
  }

  status(id: number): number | undefined {
    return this.summaries.get(id) >>> 8 || undefined;
  }

  type(id: number): string | undefined {
    return this.types[this.typeNumbers.get(id)];
  }

  linkCount(id: number): number {
    return this.counts.get(id);
  }

  links(id: number): Int32Array {
    const count = this.counts.get(id);
    if (count === 0) return NONE;
    const address = this.addresses.get(id);
    if (address === NOT_HELD) return this.readLinks(id);
    return this.arena.pages[pageOf(address)].subarray(offsetOf(address), offsetOf(address) + count);
  }

  /** Where a redirect leads, or 0 for any other outcome. */
  target(id: number): number {
    return this.state(id) === "redirect" ? this.links(id)[0] : 0;
  }
}
