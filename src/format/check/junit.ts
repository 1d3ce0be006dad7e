import { closingLines, gapSentence, positionOf, sentenceOf, targetOf } from "../../check/messages.js";
import type { CheckReport } from "../../check/report.js";
import { xml } from "../text.js";

/** Writes a test case for each finding and each gap. A warning becomes a skipped test. */
export function* junit(report: CheckReport): Generator<string> {
  const { summary } = report;
  const { broken, fragment, blocked, gaps } = summary;
  // Many JUnit consumers treat a report with no tests as a failure.
  const passes = summary.verdict === "clean" ? 1 : 0;
  const tests = broken + fragment + blocked + gaps.length + passes;
  const totals = `tests="${tests}" failures="${broken + fragment}" errors="${gaps.length}"`;
  yield '<?xml version="1.0" encoding="UTF-8"?>';
  yield `<testsuites name="sitetrie" ${totals}>`;
  yield `  <testsuite name="sitetrie check" ${totals} skipped="${blocked}">`;
  if (passes) yield '    <testcase classname="sitetrie" name="links"/>';
  for (const gap of gaps) {
    const error = `<error type="incomplete" message="${xml(gapSentence(gap))}"/>`;
    yield `    <testcase classname="sitetrie" name="incomplete: ${gap.reason}">${error}</testcase>`;
  }
  for (const finding of report.findings()) {
    const { problem, page, file, line, column } = finding;
    const name = `${targetOf(finding)}${line === undefined ? "" : ` at ${line}:${column}`}`;
    const where = (file === undefined ? "" : ` file="${xml(file)}"`) + (line === undefined ? "" : ` line="${line}"`);
    const message = xml(sentenceOf(finding));
    const body = `${xml(positionOf(finding))}: ${message}`;
    yield `    <testcase classname="${xml(file ?? page ?? "sitetrie")}" name="${xml(name)}"${where}>`;
    if (problem === "blocked") yield `      <skipped message="${message}"/>`;
    else yield `      <failure type="${problem}" message="${message}">${body}</failure>`;
    yield "    </testcase>";
  }
  yield `    <system-out>${xml(closingLines(summary).join(" "))}</system-out>`;
  yield "  </testsuite>";
  yield "</testsuites>";
}
