import type { Graph } from "../core/graph.js";
import { originOf } from "../core/origin.js";
import { UrlTable } from "../core/url-table.js";
import { pathEnd, relativeTo } from "../url/address.js";
import { withoutAbsence } from "../url/mounts.js";
import { stemOf, withoutIndex } from "../url/page-urls.js";
import { IntList } from "../util/int-list.js";
import type { Finding } from "./rule.js";
import type { FindingRecord } from "./types.js";

export interface BaselineEntry extends Pick<FindingRecord, "problem" | "fragment" | "file" | "line" | "column"> {
  /** For a finding about a page alone, both are that page. */
  readonly url: string;
  readonly page: string;
}

export function entryOf(graph: Graph, finding: Finding, file: string | undefined): BaselineEntry {
  const { rule, target, fragment, line, column } = finding;
  const [problem, page] = [rule.problem ?? rule.name, graph.url(finding.page)];
  const url = target < 0 ? page : graph.url(target);
  return { problem, url, fragment: problem === "fragment" ? fragment : undefined, page, file, line, column };
}

/** The key of a finding stays the same when lines shift, or when the site moves to another port, host or folder. */
function keyOf({ problem, url, fragment, page, file }: BaselineEntry): string {
  const short = (address: string): string => withoutIndex(relativeTo(originOf(page), address));
  const [target, pagePath] = [short(withoutAbsence(url)), short(page)];
  // A file is reported under whichever of its URLs was visited first, so all of them must give the same key.
  const source = stemOf(pagePath) + (file === undefined ? pagePath.slice(pathEnd(pagePath)) : "");
  return `${problem} ${source} ${target === pagePath ? "" : target}#${fragment ?? ""}`.normalize();
}

/** The findings of an earlier check. If a page now has more occurrences of a bad link, the extra ones are new. */
export class Baseline {
  size = 0;
  readonly #keys = new UrlTable();
  readonly #counts = new IntList();
  /** The entries of each key form a linked list. Entries are numbered from 1. */
  readonly #latest = new IntList();
  readonly #previous = new IntList();
  readonly #lines = new IntList();
  readonly #columns = new IntList();

  add(entry: BaselineEntry): void {
    const key = this.#keys.add(keyOf(entry));
    const number = ++this.size;
    this.#counts.set(key, this.#counts.get(key) + 1);
    this.#previous.set(number, this.#latest.get(key));
    this.#latest.set(key, number);
    this.#lines.set(number, entry.line ?? 0);
    this.#columns.set(number, entry.column ?? 0);
  }

  /** Returns a function for one pass over a check. It takes the findings of each page, and says which are known. */
  matcher(): (entries: readonly BaselineEntry[]) => boolean[] {
    const used = new IntList();
    const claim = (key: number): boolean => {
      if (used.get(key) >= this.#counts.get(key)) return false;
      used.set(key, used.get(key) + 1);
      return true;
    };
    return (entries) => {
      const keys = entries.map((entry) => this.#keys.find(keyOf(entry)));
      const positions = new Set<string>();
      for (const key of new Set(keys)) {
        for (let at = this.#latest.get(key); at !== 0; at = this.#previous.get(at)) {
          positions.add(`${key} ${this.#lines.get(at)} ${this.#columns.get(at)}`);
        }
      }
      // Links that have not moved are matched first, so that of two identical links the added one is reported.
      const unmoved = entries.map(
        ({ line, column }, i) => positions.has(`${keys[i]} ${line} ${column}`) && claim(keys[i]),
      );
      return unmoved.map((known, i) => known || claim(keys[i]));
    };
  }
}
