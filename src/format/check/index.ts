import type { CheckReport } from "../../check/report.js";
import { chunks } from "../chunks.js";
import { html } from "../html.js";
import type { FormatOptions } from "../options.js";
import { github } from "./github.js";
import { jsonl } from "./jsonl.js";
import { junit } from "./junit.js";
import type { CheckFormatName } from "./names.js";
import { sarif } from "./sarif.js";
import { text } from "./text.js";

const BY_LINE = { text, jsonl, junit, sarif, github };

export type FormattedFindings<Name extends CheckFormatName> = Name extends "html"
  ? AsyncIterable<string>
  : Iterable<string>;

export function formatFindings(
  report: CheckReport,
  name: CheckFormatName,
  options: FormatOptions,
): FormattedFindings<CheckFormatName> {
  return name === "html" ? html(report.graph, options, report) : chunks(BY_LINE[name](report, options));
}
