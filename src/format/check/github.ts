import { closingLines, gapSentence, positionOf, sentenceOf } from "../../check/messages.js";
import type { CheckReport } from "../../check/report.js";
import { LINK_RULES } from "../../check/rules.js";
import { printable } from "../../util/text.js";

// `printable` escapes line breaks, with which a site could otherwise inject a workflow command.
const message = (text: string): string => printable(text).replaceAll("%", "%25");
const property = (text: string): string => message(text).replaceAll(":", "%3A").replaceAll(",", "%2C");

/** Workflow commands, which GitHub Actions shows as annotations. */
export function* github(report: CheckReport): Generator<string> {
  // Gaps come first, because GitHub shows only ten errors for each step.
  for (const gap of report.summary.gaps) yield `::error title=Incomplete check::${message(gapSentence(gap))}`;
  for (const finding of report.findings()) {
    const { problem, file, line, column } = finding;
    const position = line === undefined ? "" : `line=${line},col=${column},`;
    const where = file === undefined ? "" : `file=${property(file)},${position}`;
    // The message repeats the position, because the log shows nothing else and built files are seldom committed.
    const text = message(`${positionOf(finding)}: ${sentenceOf(finding)}`);
    yield `::${problem === "blocked" ? "warning" : "error"} ${where}title=${LINK_RULES[problem].title}::${text}`;
  }
  yield* closingLines(report.summary);
}
