import { withoutRepeats } from "../../check/repeats.js";
import type { Reportable } from "../../check/reportable.js";
import { INCOMPLETE } from "../../check/rules.js";
import { printable } from "../../util/text.js";
import { linkTextOf } from "./link-text.js";

// `printable` escapes line breaks, with which a site could otherwise inject a workflow command.
const message = (text: string): string => printable(text).replaceAll("%", "%25");
const property = (text: string): string => message(text).replaceAll(":", "%3A").replaceAll(",", "%2C");

/** Workflow commands, which GitHub Actions shows as annotations. */
export function* github(report: Reportable): Generator<string> {
  // Gaps come first, because GitHub shows only ten errors for each step.
  for (const gap of report.gaps) yield `::error title=${INCOMPLETE.title}::${message(gap.message)}`;
  for (const entry of withoutRepeats(report.entries())) {
    const { file, line, column } = entry.location;
    const position = line === undefined ? "" : `line=${line},col=${column ?? 1},`;
    const where = file === undefined ? "" : `file=${property(file)},${position}`;
    // The message repeats the position, because the log shows nothing else and built files are seldom committed.
    const text = message(`${entry.position}: ${entry.message}${linkTextOf(entry, "; link text ")}`);
    yield `::${entry.rule.level} ${where}title=${property(entry.rule.title)}::${text}`;
  }
  yield* report.closing.map(printable);
}
