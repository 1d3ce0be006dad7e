import type { Report } from "../../findings/report.js";
import { chunks } from "../chunks.js";
import { withBom } from "../csv.js";
import { html } from "../html.js";
import type { FormatOptions } from "../options.js";
import { csv } from "./csv.js";
import { github } from "./github.js";
import { jsonl } from "./jsonl.js";
import { junit } from "./junit.js";
import { markdown } from "./markdown.js";
import type { CheckFormatName } from "./names.js";
import { sarif } from "./sarif.js";
import { text } from "./text.js";

const BY_LINE = { text, jsonl, junit, sarif, github, markdown, csv };

export type FormattedFindings<Name extends CheckFormatName> = Name extends "html"
  ? AsyncIterable<string>
  : Iterable<string>;

export function formatFindings(
  report: Report,
  name: CheckFormatName,
  options: FormatOptions,
): FormattedFindings<CheckFormatName> {
  return name === "html" ? html(report.graph, options, report) : formatLines(report, name, options);
}

/** The report is only read with the first chunk, so that a caller can prepare it without blocking. */
function* formatLines(report: Report, name: keyof typeof BY_LINE, options: FormatOptions): Generator<string> {
  const lines = BY_LINE[name](report, options);
  yield* chunks(name === "csv" ? withBom(lines, options) : lines);
}
