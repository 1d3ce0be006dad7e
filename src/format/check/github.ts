import type { Report } from "../../check/report.js";
import { closingLines, gapSentence, placeOf, sentenceOf, TITLES } from "../../check/words.js";
import { printable } from "../../util/text.js";

// `printable` has already spelled out the line ends, which would start a command of the site's own.
const message = (text: string): string => printable(text).replaceAll("%", "%25");
const property = (text: string): string => message(text).replaceAll(":", "%3A").replaceAll(",", "%2C");

/** Workflow commands, which GitHub Actions shows as annotations. */
export function* github(report: Report): Generator<string> {
  // First, as GitHub shows only ten errors of a step.
  for (const gap of report.summary.gaps) yield `::error title=Incomplete check::${message(gapSentence(gap))}`;
  for (const finding of report.findings()) {
    const { problem, file, line, column } = finding;
    const position = line === undefined ? "" : `line=${line},col=${column},`;
    const where = file === undefined ? "" : `file=${property(file)},${position}`;
    // The log shows the message alone, and a built file is seldom in the repository, so the place is said again.
    const words = message(`${placeOf(finding)}: ${sentenceOf(finding)}`);
    yield `::${problem === "blocked" ? "warning" : "error"} ${where}title=${TITLES[problem]}::${words}`;
  }
  yield* closingLines(report.summary);
}
