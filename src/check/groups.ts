import { PROBLEMS } from "../core/problems.js";
import { UrlTable } from "../core/url-table.js";
import { IntList } from "../util/int-list.js";
import type { Fault } from "./types.js";

/** The links to one bad target. */
export interface FaultGroup {
  readonly count: number;
  /** The first few of those links. */
  readonly faults: readonly Fault[];
}

/**
 * Groups faults by target: broken links, then fragments, then warnings, each in the order of discovery. The groups are
 * kept in packed arrays, because there may be millions.
 */
export function* groupByTarget(faults: Iterable<Fault>, maxOccurrences: number): Generator<FaultGroup> {
  const keys = new UrlTable();
  /** For each group: its problem, its count, and the last occurrence that was kept. */
  const [problems, counts, latest] = [new IntList(), new IntList(), new IntList()];
  /** Five numbers for each kept occurrence: its number in its page, the page, line, column, and the previous one. */
  const occurrences = new IntList();
  for (const { problem, page, line, column, occurrence, target, end, fragment } of faults) {
    const group = keys.add(`${target} ${end} ${fragment ?? ""} ${problem}`);
    problems.set(group, PROBLEMS.indexOf(problem));
    counts.set(group, counts.get(group) + 1);
    if (counts.get(group) > maxOccurrences) continue;
    for (const number of [occurrence, page, line, column, latest.get(group)]) occurrences.push(number);
    latest.set(group, occurrences.length);
  }
  for (const [index, problem] of PROBLEMS.entries()) {
    for (let group = 1; group <= keys.size; group++) {
      if (problems.get(group) !== index) continue;
      // A fragment cannot contain a space, because the URL parser has escaped it.
      const [target, end, fragment] = keys.text(group).split(" ");
      const shared = { problem, target: Number(target), end: Number(end), fragment: fragment || undefined };
      const kept: Fault[] = [];
      for (let at = latest.get(group); at !== 0; at = occurrences.get(at - 1)) {
        kept.unshift({
          ...shared,
          page: occurrences.get(at - 4),
          occurrence: occurrences.get(at - 5),
          line: occurrences.get(at - 3),
          column: occurrences.get(at - 2),
        });
      }
      yield { count: counts.get(group), faults: kept };
    }
  }
}
