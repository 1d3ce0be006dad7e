import { PROBLEMS } from "../core/problems.js";
import { UrlTable } from "../core/url-table.js";
import { IntList } from "../util/int-list.js";
import { FaultList } from "./fault-list.js";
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
  const kept = new FaultList();
  /** For each group: its problem, its count, and the last fault that was kept, counted from 1. */
  const [problems, counts, latest] = [new IntList(), new IntList(), new IntList()];
  /** For each kept fault, the previous one of its group. */
  const previous = new IntList();
  for (const fault of faults) {
    const problem = PROBLEMS.indexOf(fault.problem);
    const group = keys.add(`${problem} ${fault.target} ${fault.end} ${fault.fragment ?? ""}`);
    problems.set(group, problem);
    counts.set(group, counts.get(group) + 1);
    if (counts.get(group) > maxOccurrences) continue;
    kept.push(fault);
    previous.set(kept.length, latest.get(group));
    latest.set(group, kept.length);
  }
  for (const problem of PROBLEMS.keys()) {
    for (let group = 1; group <= keys.size; group++) {
      if (problems.get(group) !== problem) continue;
      const first: Fault[] = [];
      for (let at = latest.get(group); at > 0; at = previous.get(at)) first.push(kept.get(at - 1));
      yield { count: counts.get(group), faults: first.reverse() };
    }
  }
}
