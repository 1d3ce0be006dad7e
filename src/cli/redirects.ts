import { reportRedirects } from "../api/redirect-report.js";
import type { RedirectOptions } from "../index.js";
import { count, digits } from "../util/text.js";
import { type Call, hooksOf } from "./call.js";
import { print } from "./terminal.js";

export async function redirectsCommand(call: Call): Promise<number> {
  const { args, input, status, signal } = call;
  const report = await reportRedirects(args[0], { input, hooks: hooksOf(call) });
  status.clear();
  if (input.output === undefined) await print(report.format(input.format as RedirectOptions["format"], input), signal);
  const parts = Object.entries(report.counts).flatMap(([result, rows]) => (rows ? [`${digits(rows)} ${result}`] : []));
  status.note(`${count(report.rows.length, "row")}: ${parts.join(", ")}.`);
  return report.ok ? 0 : 1;
}
