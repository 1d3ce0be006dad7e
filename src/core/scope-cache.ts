import { IntList } from "../util/int-list.js";
import { REASONS } from "./records.js";
import type { Scope, ScopeDecision } from "./scope.js";
import type { UrlTable } from "./url-table.js";

const DECISIONS: readonly ScopeDecision[] = ["inside", "outside", ...REASONS];
const INSIDE = 1;

/** Caches the scope's decision for each URL. */
export class ScopeCache {
  readonly scope: Scope;
  readonly #urls: UrlTable;
  readonly #codes = new IntList();

  constructor(scope: Scope, urls: UrlTable) {
    this.scope = scope;
    this.#urls = urls;
  }

  of(id: number): ScopeDecision {
    let code = this.#codes.get(id);
    if (code === 0) {
      code = DECISIONS.indexOf(this.scope.classify(this.#urls.text(id))) + 1;
      this.#codes.set(id, code);
    }
    return DECISIONS[code - 1];
  }

  /** Puts a URL in scope unconditionally. No filter applies to a start URL or to its redirects. */
  admit(id: number): void {
    this.#codes.set(id, INSIDE);
  }

  /** Must be called after the scope has widened. */
  forgetExclusions(): void {
    for (let id = 1; id < this.#codes.length; id++) if (this.#codes.get(id) !== INSIDE) this.#codes.set(id, 0);
  }
}
