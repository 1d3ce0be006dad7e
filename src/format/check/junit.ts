import type { FindingText } from "../../findings/describe.js";
import { textsOf } from "../../findings/groups.js";
import { gapsOf, notesOf, unitOf, verdictLine } from "../../findings/messages.js";
import type { Report } from "../../findings/report.js";
import type { AppliedRule } from "../../findings/rule.js";
import { junitSuite } from "../junit-suite.js";
import { xml } from "../text.js";
import { linkTextOf } from "./link-text.js";

function* testCase(text: FindingText): Generator<string> {
  const { rule, subject, location, position, record } = text;
  const { url, file, line, column } = location;
  const name = `${subject}${line === undefined ? "" : ` at ${line}:${column ?? 1}`}`;
  const where = (file === undefined ? "" : ` file="${xml(file)}"`) + (line === undefined ? "" : ` line="${line}"`);
  const message = xml(text.message);
  const body = `${xml(position)}: ${message}${xml(linkTextOf(text, "; link text "))}`;
  yield `    <testcase classname="${xml(file ?? (record.page === null ? "sitetrie" : url))}" name="${xml(name)}"${where}>`;
  if (rule.fails) yield `      <failure type="${rule.id}" message="${message}">${body}</failure>`;
  else yield `      <skipped message="${message}"/>`;
  yield "    </testcase>";
}

function* suiteBody(report: Report): Generator<string> {
  if (report.summary.verdict === "clean") yield `    <testcase classname="sitetrie" name="${unitOf(report)}s"/>`;
  for (const { key, message } of gapsOf(report)) {
    const error = `<error type="incomplete" message="${xml(message)}"/>`;
    yield `    <testcase classname="sitetrie" name="incomplete: ${key}">${error}</testcase>`;
  }
  for (const text of textsOf(report, true)) yield* testCase(text);
  yield `    <system-out>${xml([verdictLine(report), ...notesOf(report)].join(" "))}</system-out>`;
}

/** Writes a test case for each place and each gap. A finding that does not fail the command becomes a skipped test. */
export function* junit(report: Report): Generator<string> {
  const gaps = gapsOf(report);
  // The totals come first in the file, and repeats are only known once the entries have been read.
  const cases = { failures: 0, skipped: 0 };
  const add = ({ fails }: AppliedRule, amount: number): void => {
    cases[fails ? "failures" : "skipped"] += amount;
  };
  if (report.options.sourceOf) for (const { rule } of textsOf(report, true)) add(rule, 1);
  else for (const rule of report.rules) add(rule, rule.count);
  // Many JUnit consumers treat a report with no tests as a failure.
  const passes = report.summary.verdict === "clean" ? 1 : 0;
  const tests = cases.failures + cases.skipped + gaps.length + passes;
  yield* junitSuite(report.set.command, { tests, errors: gaps.length, ...cases }, suiteBody(report));
}
