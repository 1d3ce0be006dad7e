import { openCrawl } from "../api/crawl.js";
import type { Site } from "../api/site.js";
import type { OptionInput } from "../options/table.js";
import type { Call } from "./call.js";
import { goneNotes, summaryLine, writeSite } from "./results.js";

export async function exportCommand(call: Call): Promise<number> {
  const { args, input, status, signal } = call;
  const site = await openCrawl(args[0]);
  try {
    if (wantsFindings(input, site)) return await (await import("./findings.js")).exportFindings(site, call);
    if (!(await writeSite(site, input, signal))) return 0;
    for (const note of goneNotes(site, input)) status.note(note);
    if (!site.info.finished) status.note(`${args[0]} is unfinished. Run the command that created it again to resume.`);
    status.note(summaryLine(site.summary()));
    return 0;
  } finally {
    site.close();
  }
}

/** `jsonl` and most file extensions fit both the graph and the findings. Without --findings they mean the graph. */
function wantsFindings({ findings, format, output = "" }: OptionInput, site: Site): boolean {
  if (findings) return true;
  if (format === "html" || (format === undefined && /\.html?$/i.test(output))) return site.info.options.check === true;
  return format === undefined
    ? /\.(sarif|sarif\.json|junit)$/i.test(output)
    : /^(text|junit|sarif|github)$/.test(format);
}
