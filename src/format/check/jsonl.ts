import type { Report } from "../../check/report.js";
import { printable } from "../../util/text.js";

/** A gap is a line too, so that only a clean check leaves the output empty. */
export function* jsonl(report: Report): Generator<string> {
  for (const finding of report.findings()) yield printable(JSON.stringify(finding));
  for (const gap of report.summary.gaps) yield printable(JSON.stringify({ problem: "incomplete", ...gap }));
}
