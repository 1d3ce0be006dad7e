import { IntList } from "../util/int-list.js";
import { SitetrieError } from "./errors.js";
import { LinkCache } from "./link-cache.js";
import { codeOfReason, type PageRecord, type Reason, STATES, type State } from "./records.js";
import type { Redirects } from "./redirects.js";
import { UrlTable } from "./url-table.js";
import type { UrlBacking } from "./url-texts.js";

const NONE = new Int32Array(0);
/** When a read is this close to the previous one, the links of the neighbouring ids are read with it. */
const NEAR_IDS = 256;
const READ_AHEAD_IDS = 128;
const MAX_READ_AHEAD_LINKS = 65_536;

/** The crawl file, from which a page table reads back what it does not hold in memory. */
export interface PageBacking {
  readonly urls: UrlBacking;
  /** Calls `take` with the links of each page from `first` to `last`. The array may be reused after the call. */
  readLinks(first: number, last: number, take: (id: number, links: Int32Array) => void): void;
}

export type RecordSummary = Pick<PageRecord, "state" | "reason" | "status" | "type">;
type Summary = Omit<RecordSummary, "state"> & { readonly state: State };

/** The page records so far, by URL id, in packed arrays. Their order is decided by the walk. */
export class PageTable implements Redirects {
  readonly urls: UrlTable;
  readonly #backing: PageBacking;
  /** A site has few distinct summaries, so a page only holds the index of its own. */
  readonly #summaries: Summary[] = [{ state: "pending", reason: undefined, status: undefined, type: undefined }];
  readonly #indexesByType = new Map<string | undefined, Map<number, number>>();
  readonly #indexes = new IntList();
  readonly #counts = new IntList();
  /** Redirects are followed in no order, so their targets are always in memory. */
  readonly #targets = new IntList();
  readonly #fingerprints = new IntList();
  readonly #links = new LinkCache();
  #lastRead = 0;

  constructor(backing: PageBacking) {
    this.#backing = backing;
    this.urls = new UrlTable(backing.urls);
  }

  /** `links` holds URL ids, which are negative for a connection hint. */
  set(id: number, summary: RecordSummary, links: Int32Array): void {
    this.#indexes.set(id, this.#indexOf(summary));
    this.#counts.set(id, links.length);
    if (summary.state === "redirect") this.#targets.set(id, links[0]);
    else if (links.length > 0) this.#links.set(id, links);
  }

  setFingerprint(id: number, fingerprint = 0): void {
    if (fingerprint !== this.#fingerprints.get(id)) this.#fingerprints.set(id, fingerprint);
  }

  /** The fact of that name, or 0. */
  fingerprint(id: number): number {
    return this.#fingerprints.get(id);
  }

  delete(id: number): void {
    this.setFingerprint(id, 0);
    this.#indexes.set(id, 0);
    this.#counts.set(id, 0);
  }

  has(id: number): boolean {
    return this.#indexes.get(id) !== 0;
  }

  /** Returns `pending` for a URL without a record. */
  state(id: number): State {
    return this.#summaries[this.#indexes.get(id)].state;
  }

  reason(id: number): Reason | undefined {
    return this.#summaries[this.#indexes.get(id)].reason;
  }

  status(id: number): number | undefined {
    return this.#summaries[this.#indexes.get(id)].status;
  }

  type(id: number): string | undefined {
    return this.#summaries[this.#indexes.get(id)].type;
  }

  linkCount(id: number): number {
    return this.#counts.get(id);
  }

  /** The result is only valid until the next call that sets or reads links. */
  links(id: number): Int32Array {
    const count = this.#counts.get(id);
    if (count === 0) return NONE;
    if (this.state(id) === "redirect") return Int32Array.of(this.#targets.get(id));
    return this.#links.get(id, count) ?? this.#readLinks(id, count);
  }

  redirectTarget(id: number): number | undefined {
    return this.state(id) === "redirect" ? this.#targets.get(id) : undefined;
  }

  #readLinks(id: number, count: number): Int32Array {
    const first = id - (id % READ_AHEAD_IDS);
    const last = first + READ_AHEAD_IDS - 1;
    let links = Math.abs(id - this.#lastRead) <= NEAR_IDS ? 0 : Infinity;
    for (let near = first; near <= last && links <= MAX_READ_AHEAD_LINKS; near++) links += this.#counts.get(near);
    this.#lastRead = id;
    if (links <= MAX_READ_AHEAD_LINKS) this.#backing.readLinks(first, last, this.#cacheLinks);
    else this.#backing.readLinks(id, id, this.#cacheLinks);
    const read = this.#links.get(id, count);
    if (read) return read;
    throw new SitetrieError("BAD_FILE", "The crawl file was changed while it was being read. Open it again.");
  }

  /** A later run may have replaced the record in the file since this table was loaded. */
  readonly #cacheLinks = (id: number, links: Int32Array): void => {
    if (links.length > 0 && links.length === this.#counts.get(id)) this.#links.set(id, links);
  };

  #indexOf({ state, reason, status = 0, type }: RecordSummary): number {
    let indexes = this.#indexesByType.get(type);
    if (!indexes) {
      indexes = new Map();
      this.#indexesByType.set(type, indexes);
    }
    const key = STATES.indexOf(state) | (codeOfReason(reason) << 3) | (status << 8);
    let index = indexes.get(key);
    if (index === undefined) {
      index = this.#summaries.push({ state, reason, status: status || undefined, type }) - 1;
      indexes.set(key, index);
    }
    return index;
  }
}
