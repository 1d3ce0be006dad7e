import { textsOf } from "../../findings/groups.js";
import { gapsOf } from "../../findings/messages.js";
import type { Report } from "../../findings/report.js";
import { type Cell, csvRow } from "../../util/csv.js";

function flatten(record: object, prefix = ""): [string, Cell][] {
  return Object.entries(record).flatMap(([name, value]): [string, Cell][] =>
    value && typeof value === "object" ? flatten(value, `${prefix}${name}_`) : [[prefix + name, value]],
  );
}

/** Writes a row for each line of `jsonl`, and adds its message. `level` is its severity. */
export function* csv(report: Report): Generator<string> {
  const { columns } = report.set;
  const row = ({ record, message }: { record: object; message: string }): string => {
    const values = new Map(flatten({ ...record, message }));
    return csvRow(columns.map((name) => values.get(name === "level" ? "severity" : name)));
  };
  yield csvRow(columns);
  for (const text of textsOf(report)) yield row(text);
  yield* gapsOf(report).map(row);
}
