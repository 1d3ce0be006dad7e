import { fstatSync } from "node:fs";
import type { Findings } from "../api/findings.js";
import type { Site } from "../api/site.js";
import type { CheckFormatName, FindingOptions } from "../index.js";
import type { Call } from "./call.js";
import { print, supportsColor } from "./terminal.js";

/** Implements `sitetrie export` for the formats that list findings. */
export async function exportFindings(site: Site, call: Call): Promise<number> {
  const { input, signal } = call;
  const { output } = input;
  const findings = site.findings(input as FindingOptions);
  if (output === undefined) await printFindings(findings, call);
  else await findings.save(output, { ...input, format: input.format as CheckFormatName, signal });
  printVerdict(findings, call);
  return 0;
}

export async function printFindings(findings: Findings, { input, signal }: Call): Promise<void> {
  const terminal = { color: supportsColor(process.stdout), fold: process.stdout.isTTY === true };
  const chunks = findings.format(input.format as CheckFormatName, { ...input, ...terminal });
  await findings.ready(signal);
  await print(chunks, signal);
}

/** Prints the text format on stderr, for when stdout carries something else. */
export function noteFindings(findings: Findings, { status }: Call): void {
  for (const chunk of findings.format("text")) for (const line of chunk.split("\n").slice(0, -1)) status.note(line);
}

/** Prints the closing lines on stderr, unless the user has just seen them at the end of the text format. */
export function printVerdict(findings: Findings, { input, status }: Call): void {
  const alreadyShown = input.output === undefined && (input.format ?? "text") === "text" && stdoutIsStderr();
  if (!alreadyShown) for (const line of findings.closing()) status.note(line);
}

/** Whether stdout and stderr go to the same terminal, pipe or file. */
function stdoutIsStderr(): boolean {
  const [out, err] = [fstatSync(1), fstatSync(2)];
  return out.ino === 0 ? process.stdout.isTTY === true : out.ino === err.ino && out.dev === err.dev;
}
