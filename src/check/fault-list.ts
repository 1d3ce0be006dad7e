import { PROBLEMS } from "../core/problems.js";
import { UrlTable } from "../core/url-table.js";
import { IntList } from "../util/int-list.js";
import type { Fault } from "./types.js";

/** Faults, packed into about a dozen bytes each. */
export class FaultList implements Iterable<Fault> {
  /** Each field has its own list, in which the values are close to each other and so take little room. */
  readonly #fields = Array.from({ length: 8 }, () => new IntList());
  readonly #fragments = new UrlTable();

  get length(): number {
    return this.#fields[0].length;
  }

  push({ problem, page, line, column, occurrence, target, end, fragment }: Fault): void {
    const fragmentId = fragment === undefined ? 0 : this.#fragments.add(fragment);
    const values = [PROBLEMS.indexOf(problem), page, line, column, occurrence, target, end, fragmentId];
    for (const [field, list] of this.#fields.entries()) list.push(values[field]);
  }

  get(index: number): Fault {
    const [problem, page, line, column, occurrence, target, end, fragment] = this.#fields.map((list) =>
      list.get(index),
    );
    const fault = { problem: PROBLEMS[problem], page, line, column, occurrence, target, end };
    return fragment === 0 ? fault : { ...fault, fragment: this.#fragments.text(fragment) };
  }

  *[Symbol.iterator](): Generator<Fault> {
    for (let index = 0; index < this.length; index++) yield this.get(index);
  }
}
