import { gapsOf } from "../../findings/messages.js";
import type { Report } from "../../findings/report.js";
import { printableJson } from "../../util/text.js";

/** Each gap gets a line too, so that the output is empty only for a clean check. */
export function* jsonl(report: Report): Generator<string> {
  for (const finding of report.findings) yield printableJson(report.describer.record(finding));
  for (const { record } of gapsOf(report)) yield printableJson(record);
}
