import type { FixReport } from "../index.js";
import { groupBy } from "../util/collections.js";
import { count, printable } from "../util/text.js";
import type { Call } from "./call.js";
import { stderr, stdout } from "./stdio.js";
import { print } from "./terminal.js";

const REASONS = {
  case: "spelling",
  path: "moved file",
  anchor: "near anchor",
  redirect: "permanent redirect",
} as const;

/** A dry run's diff has stdout to itself, unless `--format` asks for the findings there. */
export const diffTakesStdout = ({ input }: Call): boolean =>
  input.dryRun === true && (input.format === undefined || input.output !== undefined);

export async function printDiff(report: FixReport, call: Call): Promise<void> {
  const diff = Buffer.from(report.diff());
  if (!diffTakesStdout(call)) {
    for (const line of linesOf(diff)) call.status.note(line);
  } else if (stdout.isTerminal) {
    await print(
      linesOf(diff).map((line) => `${printable(line)}\n`),
      call.signal,
    );
  } else {
    // A patch for a file that is not UTF-8 needs its bytes as they are.
    await print([diff], call.signal);
  }
}

const linesOf = (diff: Buffer): string[] => diff.toString().replaceAll("\t", "    ").split(/\r?\n/).slice(0, -1);

/** Says on stderr what was fixed. */
export function noteFixes({ dryRun, fixes, skipped, failures }: FixReport, { input, status }: Call): void {
  for (const { file, line, column, from, to, kind } of dryRun ? [] : fixes)
    status.note(`fixed ${file}:${line}:${column}  ${from} -> ${to}  (${REASONS[kind]})`);
  for (const [reason, links] of groupBy(skipped, (link) => link.reason)) {
    status.note(`Left ${count(links.length, "link")} unchanged, because ${reason}`);
    for (const { file, line, column, from, suggestion } of links)
      if (suggestion) status.note(`  ${file}:${line}:${column}  ${from}  (did you mean ${suggestion}?)`);
  }
  // These are errors, so --quiet does not hide them.
  for (const { file, message } of failures) stderr.write(`sitetrie: ${printable(`Cannot fix ${file}: ${message}`)}\n`);
  const extent = `${count(fixes.length, "link")} in ${count(new Set(fixes.map(({ file }) => file)).size, "file")}`;
  if (fixes.length === 0) status.note(`Nothing ${dryRun ? "would be" : "was"} fixed.`);
  else if (dryRun) status.note(`Would fix ${extent}. No file was changed.`);
  else status.note(`Fixed ${extent}.${input.sourceDir === undefined ? "" : " Build the site again."}`);
}
