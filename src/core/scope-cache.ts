import { IntList } from "../util/packed-arrays.js";
import { REASONS } from "./records.js";
import type { Scope, ScopeDecision } from "./scope.js";
import type { UrlTable } from "./url-table.js";

const VERDICTS: readonly ScopeDecision[] = ["inside", "outside", ...REASONS];
const INSIDE = 1;

/** The scope's verdict on each URL, asked once. */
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
      code = VERDICTS.indexOf(this.scope.classify(this.#urls.text(id))) + 1;
      this.#codes.set(id, code);
    }
    return VERDICTS[code - 1];
  }

  /** For a start URL and its redirects, to which no filter applies. */
  admit(id: number): void {
    this.#codes.set(id, INSIDE);
  }

  /** After the scope has widened. */
  forgetExclusions(): void {
    for (let id = 1; id < this.#codes.length; id++) if (this.#codes.get(id) !== INSIDE) this.#codes.set(id, 0);
  }
}
