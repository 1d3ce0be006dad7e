import { UrlTable } from "../core/url-table.js";
import { partitionPoint } from "../util/collections.js";
import { IntList } from "../util/int-list.js";
import type { AppliedRule, Finding } from "./rule.js";

/** Findings, packed into about a dozen bytes each, because a fault in a template is on every page. */
export class FindingList implements Iterable<Finding> {
  readonly #rules: readonly AppliedRule[];
  /** Each field has its own list, in which the values are close to each other and so take little room. */
  readonly #fields = Array.from({ length: 9 }, () => new IntList());
  readonly #texts = new UrlTable();

  constructor(rules: readonly AppliedRule[]) {
    this.#rules = rules;
  }

  get length(): number {
    return this.#fields[0].length;
  }

  push({ rule, page, target, end, occurrence, line, column, fragment, note }: Finding): void {
    const idOf = (text: string | undefined): number => (text === undefined ? 0 : this.#texts.add(text));
    // A list takes less room for 0 than for -1.
    const values = [page, target + 1, end + 1, occurrence + 1, line, column, idOf(fragment), idOf(note)];
    values.unshift(this.#rules.indexOf(rule));
    for (let field = 0; field < values.length; field++) this.#fields[field].push(values[field]);
  }

  ruleAt(index: number): AppliedRule {
    return this.#rules[this.#fields[0].get(index)];
  }

  get(index: number): Finding {
    const field = (at: number): number => this.#fields[at].get(index);
    const text = (at: number): string | undefined => (field(at) === 0 ? undefined : this.#texts.text(field(at)));
    return {
      rule: this.ruleAt(index),
      page: field(1),
      target: field(2) - 1,
      end: field(3) - 1,
      occurrence: field(4) - 1,
      line: field(5),
      column: field(6),
      fragment: text(7),
      note: text(8),
    };
  }

  /** The findings must have been added in the order of their pages. */
  *ofPage(page: number): Generator<Finding> {
    const pages = this.#fields[1];
    let index = partitionPoint(this.length, (at) => pages.get(at) < page);
    for (; index < this.length && pages.get(index) === page; index++) yield this.get(index);
  }

  *[Symbol.iterator](): Generator<Finding> {
    for (let index = 0; index < this.length; index++) yield this.get(index);
  }
}
