import { UrlTable } from "../core/url-table.js";
import { IntList } from "../util/packed-arrays.js";
import type { Fault, Problem } from "./types.js";

/** The links to one bad target. */
export interface Group {
  readonly count: number;
  /** The first of them. */
  readonly faults: readonly Fault[];
}

const PROBLEMS: readonly Problem[] = ["broken", "fragment", "blocked"];

/** Broken targets, then fragments, then warnings, each in the order they were met. Packed, as they may be millions. */
export function* groupsOf(faults: Iterable<Fault>, mostKept: number): Generator<Group> {
  const keys = new UrlTable();
  /** By group: its problem, its count, and the last of its kept places. */
  const [problems, counts, latest] = [new IntList(), new IntList(), new IntList()];
  /** Four numbers for each kept place: page, line, column, and the place before it in its group. */
  const places = new IntList();
  for (const { problem, page, line, column, target, end, fragment } of faults) {
    const group = keys.add(`${target} ${end} ${fragment ?? ""}`);
    problems.set(group, PROBLEMS.indexOf(problem));
    counts.set(group, counts.get(group) + 1);
    if (counts.get(group) > mostKept) continue;
    for (const number of [page, line, column, latest.get(group)]) places.push(number);
    latest.set(group, places.length);
  }
  for (const [index, problem] of PROBLEMS.entries()) {
    for (let group = 1; group <= keys.size; group++) {
      if (problems.get(group) !== index) continue;
      // A fragment holds no blank: the URL parser has escaped it.
      const [target, end, fragment] = keys.text(group).split(" ");
      const shared = { problem, target: Number(target), end: Number(end), fragment: fragment || undefined };
      const kept: Fault[] = [];
      for (let at = latest.get(group); at !== 0; at = places.get(at - 1)) {
        kept.unshift({ ...shared, page: places.get(at - 4), line: places.get(at - 3), column: places.get(at - 2) });
      }
      yield { count: counts.get(group), faults: kept };
    }
  }
}
