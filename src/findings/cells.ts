import type { Cell } from "../util/csv.js";
import type { Report } from "./report.js";

function flatten(record: object, prefix = ""): [string, Cell][] {
  return Object.entries(record).flatMap(([name, value]): [string, Cell][] =>
    value && typeof value === "object" ? flatten(value, `${prefix}${name}_`) : [[prefix + name, value]],
  );
}

/** The CSV row of a finding or a gap: its line of `jsonl`, and its message. `level` is its severity. */
export function cellsOf({ set }: Report, { record, message }: { record: object; message: string }): Cell[] {
  const values = new Map(flatten({ ...record, message }));
  return set.columns.map((name) => values.get(name === "level" ? "severity" : name));
}
