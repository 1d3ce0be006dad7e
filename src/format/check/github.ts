import { textsOf } from "../../findings/groups.js";
import { gapsOf, notesOf, verdictLine } from "../../findings/messages.js";
import type { Report } from "../../findings/report.js";
import { INCOMPLETE } from "../../findings/rule.js";
import { printable } from "../../util/text.js";
import { linkTextOf } from "./link-text.js";

// `printable` escapes line breaks, with which a site could otherwise inject a workflow command.
const message = (text: string): string => printable(text).replaceAll("%", "%25");
const property = (text: string): string => message(text).replaceAll(":", "%3A").replaceAll(",", "%2C");

/** Workflow commands, which GitHub Actions shows as annotations. */
export function* github(report: Report): Generator<string> {
  // Gaps come first, because GitHub shows only ten errors for each step.
  for (const gap of gapsOf(report)) yield `::error title=${INCOMPLETE.title}::${message(gap.message)}`;
  for (const text of textsOf(report, true)) {
    const { file, line, column } = text.location;
    const position = line === undefined ? "" : `line=${line},col=${column ?? 1},`;
    const where = file === undefined ? "" : `file=${property(file)},${position}`;
    // The message repeats the position, because the log shows nothing else and built files are seldom committed.
    const words = message(`${text.position}: ${text.message}${linkTextOf(text, "; link text ")}`);
    yield `::${text.rule.severity} ${where}title=${property(text.rule.title)}::${words}`;
  }
  yield* [verdictLine(report), ...notesOf(report)].map(printable);
}
