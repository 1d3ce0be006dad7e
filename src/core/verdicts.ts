import { Ints } from "./packed.js";
import { REASONS } from "./records.js";
import type { Scope, Verdict } from "./scope.js";
import type { UrlTable } from "./url-table.js";

const VERDICTS: readonly Verdict[] = ["inside", "outside", ...REASONS];
const INSIDE = 1;

/** The scope's verdict on each URL, asked once. */
export class Verdicts {
  readonly scope: Scope;
  private readonly urls: UrlTable;
  private readonly codes = new Ints();

  constructor(scope: Scope, urls: UrlTable) {
    this.scope = scope;
    this.urls = urls;
  }

  of(id: number): Verdict {
    let code = this.codes.get(id);
    if (code === 0) {
      code = VERDICTS.indexOf(this.scope.judge(this.urls.text(id))) + 1;
      this.codes.set(id, code);
    }
    return VERDICTS[code - 1];
  }

  /** For a start URL and its redirects, to which no filter applies. */
  admit(id: number): void {
    this.codes.set(id, INSIDE);
  }

  /** After the scope has widened. */
  forgetRefusals(): void {
    for (let id = 1; id < this.codes.length; id++) if (this.codes.get(id) !== INSIDE) this.codes.set(id, 0);
  }
}
