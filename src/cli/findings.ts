import { fstatSync } from "node:fs";
import type { Site } from "../api/site.js";
import type { AuditFilterOptions, CheckFormatName, CheckSummary, FindingOptions, Findings } from "../index.js";
import type { OptionInput } from "../options/table.js";
import type { Call } from "./call.js";
import { stdout } from "./stdio.js";
import { print, supportsColor } from "./terminal.js";

type Report = Pick<Findings, "format" | "ready" | "closing">;

const EXIT = { clean: 0, failed: 1, incomplete: 3 } as const;

/** The verdict decides even if stdout was closed early, because `| head` must not turn a failure into a pass. */
export function exitCodeOf({ verdict, pages }: Pick<CheckSummary, "verdict" | "pages">, input: OptionInput): number {
  return verdict === "incomplete" && input.allowPartial && pages > 0 ? 0 : EXIT[verdict];
}

/** Implements `sitetrie export` for the formats that list findings. */
export async function exportFindings(site: Site, call: Call): Promise<number> {
  const { input, signal } = call;
  const { output } = input;
  const findings =
    site.info.kind === "audit" || input.rules
      ? site.audit(input as AuditFilterOptions)
      : site.findings(input as FindingOptions);
  if (output === undefined) await printFindings(findings, call);
  else await findings.save(output, { ...input, format: input.format as CheckFormatName, signal });
  printVerdict(findings, call);
  return 0;
}

export async function printFindings(findings: Report, { input, signal }: Call): Promise<void> {
  const terminal = { color: supportsColor(stdout), fold: stdout.isTerminal };
  const chunks = findings.format(input.format as CheckFormatName, { ...input, ...terminal });
  await findings.ready(signal);
  await print(chunks, signal);
}

/** Prints the text format on stderr, for when stdout carries something else. */
export function noteFindings(findings: Report, { status }: Call): void {
  for (const chunk of findings.format("text")) for (const line of chunk.split("\n").slice(0, -1)) status.note(line);
}

/** Prints the closing lines on stderr, unless the user has just seen them at the end of the text format. */
export function printVerdict(findings: Report, { input, status }: Call): void {
  const alreadyShown = input.output === undefined && (input.format ?? "text") === "text" && stdoutIsStderr();
  if (!alreadyShown) for (const line of findings.closing()) status.note(line);
}

/** Whether stdout and stderr go to the same terminal, pipe or file. */
function stdoutIsStderr(): boolean {
  const [out, err] = [fstatSync(1), fstatSync(2)];
  return out.ino === 0 ? stdout.isTerminal : out.ino === err.ino && out.dev === err.dev;
}
