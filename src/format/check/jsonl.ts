import type { Reportable } from "../../check/reportable.js";
import { printableJson } from "../../util/text.js";

/** Each gap gets a line too, so that the output is empty only for a clean check. */
export function* jsonl(report: Reportable): Generator<string> {
  for (const { record } of report.entries()) yield printableJson(record);
  for (const { record } of report.gaps) yield printableJson(record);
}
