import { fstatSync } from "node:fs";
import type { CheckFormatName, Findings, Site } from "../index.js";
import type { Given } from "../options/table.js";
import type { Call } from "./commands.js";
import { print, takesColor } from "./terminal.js";

/** `sitetrie export` in a format of findings. */
export async function exportFindings(site: Site, call: Call): Promise<number> {
  const { given, signal } = call;
  const { ignore, accept, baseline, output } = given;
  const findings = site.findings({ ignore, accept, baseline, output } as Given);
  if (output === undefined) await printFindings(findings, call);
  else await findings.save(output, { ...given, format: given.format as CheckFormatName, signal });
  sayVerdict(findings, call);
  return 0;
}

export async function printFindings(findings: Findings, { given, signal }: Call): Promise<void> {
  const terminal = { color: takesColor(process.stdout), fold: process.stdout.isTTY === true };
  const chunks = findings.format(given.format as CheckFormatName, { ...given, ...terminal });
  await findings.ready(signal);
  await print(chunks, signal);
}

/** The text format ends with these lines itself. */
export function sayVerdict(findings: Findings, { given, status }: Call): void {
  const said = given.output === undefined && (given.format ?? "text") === "text" && shareAReader();
  if (!said) for (const line of findings.closing()) status.note(line);
}

/** Whether stdout and stderr go to the same terminal, pipe or file. */
function shareAReader(): boolean {
  const [out, err] = [fstatSync(1), fstatSync(2)];
  return out.ino === 0 ? process.stdout.isTTY === true : out.ino === err.ino && out.dev === err.dev;
}
