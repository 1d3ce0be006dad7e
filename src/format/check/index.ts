import type { Reportable } from "../../check/reportable.js";
import type { Graph } from "../../core/graph.js";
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

/** `report` is called when the first chunk is read, so that a caller can prepare its summary without blocking. */
export function formatFindings(
  graph: Graph,
  report: () => Reportable,
  name: CheckFormatName,
  options: FormatOptions,
): FormattedFindings<CheckFormatName> {
  return name === "html" ? html(graph, options, report) : formatReport(report, name, options);
}

function* formatReport(
  report: () => Reportable,
  name: keyof typeof BY_LINE,
  options: FormatOptions,
): Generator<string> {
  const lines = BY_LINE[name](report(), options);
  yield* chunks(name === "csv" ? withBom(lines, options) : lines);
}
