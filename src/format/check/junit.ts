import { withoutRepeats } from "../../check/repeats.js";
import type { Entry, Reportable, Rule } from "../../check/reportable.js";
import { junitSuite } from "../junit-suite.js";
import { xml } from "../text.js";
import { linkTextOf } from "./link-text.js";

function* testCase(entry: Entry): Generator<string> {
  const { rule, subject, location, position, nodes } = entry;
  const { url, file, line, column } = location;
  const name = `${subject}${line === undefined ? "" : ` at ${line}:${column ?? 1}`}`;
  const where = (file === undefined ? "" : ` file="${xml(file)}"`) + (line === undefined ? "" : ` line="${line}"`);
  const message = xml(entry.message);
  const body = `${xml(position)}: ${message}${xml(linkTextOf(entry, "; link text "))}`;
  yield `    <testcase classname="${xml(file ?? (nodes.page < 0 ? "sitetrie" : url))}" name="${xml(name)}"${where}>`;
  if (rule.level === "error") yield `      <failure type="${rule.id}" message="${message}">${body}</failure>`;
  else yield `      <skipped message="${message}"/>`;
  yield "    </testcase>";
}

function* suiteBody(report: Reportable): Generator<string> {
  if (report.verdict === "clean") yield `    <testcase classname="sitetrie" name="${report.unit}s"/>`;
  for (const { key, message } of report.gaps) {
    const error = `<error type="incomplete" message="${xml(message)}"/>`;
    yield `    <testcase classname="sitetrie" name="incomplete: ${key}">${error}</testcase>`;
  }
  for (const entry of withoutRepeats(report.entries())) yield* testCase(entry);
  yield `    <system-out>${xml(report.closing.join(" "))}</system-out>`;
}

/** Writes a test case for each place and each gap. A finding that is not an error becomes a skipped test. */
export function* junit(report: Reportable): Generator<string> {
  const { gaps } = report;
  // The totals come first in the file, and repeats are only known once the entries have been read.
  const cases = { failures: 0, skipped: 0 };
  const add = ({ level }: Rule, amount: number): void => {
    cases[level === "error" ? "failures" : "skipped"] += amount;
  };
  if (report.traced) for (const { rule } of withoutRepeats(report.entries())) add(rule, 1);
  else for (const rule of report.rules) add(rule, rule.count);
  // Many JUnit consumers treat a report with no tests as a failure.
  const passes = report.verdict === "clean" ? 1 : 0;
  const tests = cases.failures + cases.skipped + gaps.length + passes;
  yield* junitSuite(report.command, { tests, errors: gaps.length, ...cases }, suiteBody(report));
}
