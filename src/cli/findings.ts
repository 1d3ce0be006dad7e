import { fstatSync } from "node:fs";
import type { Findings } from "../api/findings.js";
import type { Site } from "../api/site.js";
import type { CheckFormatName } from "../index.js";
import type { OptionInput } from "../options/table.js";
import type { Call } from "./call.js";
import { print, takesColor } from "./terminal.js";

/** `sitetrie export` in a format of findings. */
export async function exportFindings(site: Site, call: Call): Promise<number> {
  const { input, signal } = call;
  const { ignore, accept, baseline, output } = input;
  const findings = site.findings({ ignore, accept, baseline, output } as OptionInput);
  if (output === undefined) await printFindings(findings, call);
  else await findings.save(output, { ...input, format: input.format as CheckFormatName, signal });
  sayVerdict(findings, call);
  return 0;
}

export async function printFindings(findings: Findings, { input, signal }: Call): Promise<void> {
  const terminal = { color: takesColor(process.stdout), fold: process.stdout.isTTY === true };
  const chunks = findings.format(input.format as CheckFormatName, { ...input, ...terminal });
  await findings.ready(signal);
  await print(chunks, signal);
}

/** The text format ends with these lines itself. */
export function sayVerdict(findings: Findings, { input, status }: Call): void {
  const said = input.output === undefined && (input.format ?? "text") === "text" && shareAReader();
  if (!said) for (const line of findings.closing()) status.note(line);
}

/** Whether stdout and stderr go to the same terminal, pipe or file. */
function shareAReader(): boolean {
  const [out, err] = [fstatSync(1), fstatSync(2)];
  return out.ino === 0 ? process.stdout.isTTY === true : out.ino === err.ino && out.dev === err.dev;
}
