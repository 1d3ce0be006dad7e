import { RULE_NAMES, type RuleName } from "../core/audit-rules.js";
import { UrlTable } from "../core/url-table.js";
import { IntList } from "../util/int-list.js";
import type { Hit } from "./rule.js";

export interface PageHit extends Hit {
  readonly rule: RuleName;
  readonly page: number;
}

/** The hits of one rule with the same note and target. `first` holds those on the pages with the highest rank. */
export interface HitGroup {
  readonly count: number;
  readonly first: readonly PageHit[];
}

/** The hits of an audit, packed into a few bytes each, because a fault in a template is on every page. */
export class HitList implements Iterable<PageHit> {
  readonly #rules = new IntList();
  readonly #pages = new IntList();
  /** These two hold their value plus one, and 0 for none. */
  readonly #targets = new IntList();
  readonly #occurrences = new IntList();
  readonly #notes = new IntList();
  readonly #texts = new UrlTable();

  push({ rule, page, target = -1, occurrence = -1, note }: PageHit): void {
    this.#rules.push(RULE_NAMES.indexOf(rule));
    this.#pages.push(page);
    this.#targets.push(target + 1);
    this.#occurrences.push(occurrence + 1);
    this.#notes.push(this.#texts.add(note));
  }

  *[Symbol.iterator](): Generator<PageHit> {
    for (let at = 0; at < this.#rules.length; at++) yield this.#get(at);
  }

  /** Yields the groups of a rule, the worst first. A group weighs as much as the ranks of its pages add up to. */
  *groups(rule: RuleName, ranks: Float64Array, maxHits: number): Generator<HitGroup> {
    const wanted = RULE_NAMES.indexOf(rule);
    const keys = new UrlTable();
    const [members, groupOf] = [new IntList(), new IntList()];
    for (let at = 0; at < this.#rules.length; at++) {
      if (this.#rules.get(at) !== wanted) continue;
      members.push(at);
      groupOf.push(keys.add(`${this.#targets.get(at)} ${this.#notes.get(at)}`));
    }
    const rankOf = (member: number): number => ranks[this.#pages.get(members.get(member))];
    const weights = new Float64Array(keys.size + 1);
    for (let member = 0; member < members.length; member++) weights[groupOf.get(member)] += rankOf(member);
    const order = Int32Array.from({ length: members.length }, (_, member) => member).sort((a, b) => {
      const [one, other] = [groupOf.get(a), groupOf.get(b)];
      return weights[other] - weights[one] || one - other || rankOf(b) - rankOf(a) || a - b;
    });
    for (let start = 0, end = 0; start < order.length; start = end) {
      while (end < order.length && groupOf.get(order[end]) === groupOf.get(order[start])) end++;
      const first = order.subarray(start, Math.min(end, start + maxHits));
      yield { count: end - start, first: Array.from(first, (member) => this.#get(members.get(member))) };
    }
  }

  #get(at: number): PageHit {
    const [target, occurrence] = [this.#targets.get(at) - 1, this.#occurrences.get(at) - 1];
    return {
      rule: RULE_NAMES[this.#rules.get(at)],
      page: this.#pages.get(at),
      note: this.#texts.text(this.#notes.get(at)),
      ...(target >= 0 && { target }),
      ...(occurrence >= 0 && { occurrence }),
    };
  }
}
