import { originOf } from "../core/origin.js";
import { UrlTable } from "../core/url-table.js";
import { pathEnd, relativeTo } from "../graph/address.js";
import { IntList } from "../util/packed-arrays.js";
import { withoutIndex } from "./twins.js";
import type { Finding } from "./types.js";

export type Entry = Pick<Finding, "problem" | "url" | "fragment" | "page" | "file" | "line" | "column">;

/** What stays the same when lines shift, or the site moves to another port, host or folder. */
function keyOf({ problem, url, fragment, page, file }: Entry): string {
  const origin = originOf(page ?? url);
  const short = (address: string): string => withoutIndex(relativeTo(origin, address));
  const target = short(url);
  const place = page === null ? "" : short(page);
  // A file is reported under whichever of its addresses was met first.
  const holder = (file === undefined ? place : place.slice(0, pathEnd(place))).replace(/\.html$/, "");
  return `${PROBLEM_SIGNS[problem]}${holder} ${target === place ? "" : target}#${fragment ?? ""}`.normalize();
}

const PROBLEM_SIGNS = { broken: "!", fragment: "#", blocked: "?" } as const;

/** The findings of an earlier check. A link that stands in a page more often than it did then is new. */
export class Baseline {
  size = 0;
  readonly #keys = new UrlTable();
  readonly #counts = new IntList();
  /** The entries of a key are a linked list, numbered from 1. */
  readonly #latest = new IntList();
  readonly #earlier = new IntList();
  readonly #lines = new IntList();
  readonly #columns = new IntList();

  add(entry: Entry): void {
    const key = this.#keys.add(keyOf(entry));
    const number = ++this.size;
    this.#counts.set(key, this.#counts.get(key) + 1);
    this.#earlier.set(number, this.#latest.get(key));
    this.#latest.set(key, number);
    this.#lines.set(number, entry.line ?? 0);
    this.#columns.set(number, entry.column ?? 0);
  }

  /** For one pass over a check: takes the findings of one page after another, and says which of them are known. */
  matcher(): (entries: readonly Entry[]) => boolean[] {
    const used = new IntList();
    const claim = (key: number): boolean => {
      if (used.get(key) >= this.#counts.get(key)) return false;
      used.set(key, used.get(key) + 1);
      return true;
    };
    return (entries) => {
      const keys = entries.map((entry) => this.#keys.find(keyOf(entry)));
      const places = new Set<string>();
      for (const key of new Set(keys)) {
        for (let at = this.#latest.get(key); at !== 0; at = this.#earlier.get(at)) {
          places.add(`${key} ${this.#lines.get(at)} ${this.#columns.get(at)}`);
        }
      }
      // Those that have not moved come first, so that of two like links the added one is named.
      const unmoved = entries.map(
        ({ line, column }, i) => places.has(`${keys[i]} ${line} ${column}`) && claim(keys[i]),
      );
      return unmoved.map((known, i) => known || claim(keys[i]));
    };
  }
}
