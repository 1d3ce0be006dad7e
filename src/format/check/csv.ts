import type { Level, Reportable } from "../../check/reportable.js";
import { type Cell, csvRow } from "../../util/csv.js";

function flatten(record: object, prefix = ""): [string, Cell][] {
  return Object.entries(record).flatMap(([name, value]): [string, Cell][] =>
    value && typeof value === "object" ? flatten(value, `${prefix}${name}_`) : [[prefix + name, value]],
  );
}

/** Writes a row for each line of `jsonl`, and adds its level and message. */
export function* csv(report: Reportable): Generator<string> {
  const row = (record: object, level: Level, message: string): string => {
    const values = new Map(flatten(record));
    return csvRow([...report.fields.map((field) => values.get(field)), level, message]);
  };
  yield csvRow([...report.fields, "level", "message"]);
  for (const { record, rule, message } of report.entries()) yield row(record, rule.level, message);
  for (const { record, message } of report.gaps) yield row(record, "error", message);
}
