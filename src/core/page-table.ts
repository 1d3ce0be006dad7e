import { Arena, IntList, offsetOf, pageOf } from "../util/packed-arrays.js";
import { codeOfReason, type PageRecord, REASONS, type Reason, STATES, type State } from "./records.js";
import type { Redirects } from "./redirects.js";
import { UrlTable } from "./url-table.js";

/** This many links take 96 MB of memory. The links of later pages are read from the file when they are needed. */
const MAX_LINKS_HELD = 24_000_000;
const NOT_HELD = -1;
const NONE = new Int32Array(0);

/** Reads the links of a page from the crawl file, for the pages whose links are not held in memory. */
type LinkReader = (id: number) => Int32Array;

type RecordSummary = Pick<PageRecord, "state" | "reason" | "status" | "type">;

/** The page records so far, by URL id, in packed arrays. Their order is decided by the walk. */
export class PageTable implements Redirects {
  readonly urls = new UrlTable();

  /** Bits 0 to 2 hold the state, bits 3 to 7 the reason, and the higher bits the status. */
  readonly #summaries = new IntList();
  readonly #typeNumbers = new IntList();
  readonly #types: (string | undefined)[] = [undefined];
  readonly #numberOfType = new Map<string | undefined, number>([[undefined, 0]]);
  readonly #arena = new Arena();
  readonly #addresses = new IntList();
  readonly #counts = new IntList();
  readonly #maxLinksHeld: number;
  readonly #readLinks: LinkReader;

  constructor(readLinks: LinkReader, maxLinksHeld = MAX_LINKS_HELD) {
    this.#readLinks = readLinks;
    this.#maxLinksHeld = maxLinksHeld;
  }

  /** `links` holds URL ids, which are negative for a connection hint. */
  set(id: number, { state, reason, status = 0, type }: RecordSummary, links: ArrayLike<number>): void {
    this.#summaries.set(id, STATES.indexOf(state) | (codeOfReason(reason) << 3) | (status << 8));
    let typeNumber = this.#numberOfType.get(type);
    if (typeNumber === undefined) {
      typeNumber = this.#types.push(type) - 1;
      this.#numberOfType.set(type, typeNumber);
    }
    this.#typeNumbers.set(id, typeNumber);
    this.#counts.set(id, links.length);
    if (links.length === 0) return;
    const held = this.#arena.words + links.length <= this.#maxLinksHeld;
    const address = held ? this.#arena.allocate(links.length) : NOT_HELD;
    if (held) this.#arena.pages[pageOf(address)].set(links, offsetOf(address));
    this.#addresses.set(id, address);
  }

  delete(id: number): void {
    this.#summaries.set(id, 0);
    this.#typeNumbers.set(id, 0);
    this.#counts.set(id, 0);
  }

  has(id: number): boolean {
    return this.#summaries.get(id) !== 0;
  }

  /** Returns `pending` for a URL without a record. */
  state(id: number): State {
    return STATES[this.#summaries.get(id) & 7];
  }

  reason(id: number): Reason | undefined {
    const code = (this.#summaries.get(id) >>> 3) & 31;
    return code === 0 ? undefined : REASONS[code - 1];
  }

  status(id: number): number | undefined {
    return this.#summaries.get(id) >>> 8 || undefined;
  }

  type(id: number): string | undefined {
    return this.#types[this.#typeNumbers.get(id)];
  }

  linkCount(id: number): number {
    return this.#counts.get(id);
  }

  links(id: number): Int32Array {
    const count = this.#counts.get(id);
    if (count === 0) return NONE;
    const address = this.#addresses.get(id);
    if (address === NOT_HELD) return this.#readLinks(id);
    return this.#arena.pages[pageOf(address)].subarray(offsetOf(address), offsetOf(address) + count);
  }

  redirectTarget(id: number): number | undefined {
    return this.state(id) === "redirect" ? this.links(id)[0] : undefined;
  }
}
