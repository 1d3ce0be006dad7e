import type { CheckReport } from "../../check/report.js";
import { printable } from "../../util/text.js";

/** Each gap gets a line too, so that the output is empty only for a clean check. */
export function* jsonl(report: CheckReport): Generator<string> {
  for (const finding of report.findings()) yield printable(JSON.stringify(finding));
  for (const gap of report.summary.gaps) yield printable(JSON.stringify({ problem: "incomplete", ...gap }));
}
