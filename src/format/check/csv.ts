import { cellsOf } from "../../findings/cells.js";
import { textsOf } from "../../findings/groups.js";
import { gapsOf } from "../../findings/messages.js";
import type { Report } from "../../findings/report.js";
import { csvRow } from "../../util/csv.js";

export function* csv(report: Report): Generator<string> {
  yield csvRow(report.set.columns);
  for (const text of textsOf(report)) yield csvRow(cellsOf(report, text));
  for (const gap of gapsOf(report)) yield csvRow(cellsOf(report, gap));
}
