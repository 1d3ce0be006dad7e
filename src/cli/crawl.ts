import { crawlSite } from "../api/run.js";
import { readsContent } from "../api/site.js";
import { uptimeMs } from "../util/clock.js";
import { type Call, hooksOf } from "./call.js";
import { restrainCompilerSoon } from "./compiler.js";
import { goneNotes, skipNotes, timedSummaryLine, writeSite } from "./results.js";

export async function crawlCommand(call: Call): Promise<number> {
  const { args, status, signal } = call;
  const { each, extract = {}, format, output } = call.input;
  const input = each !== undefined && output === undefined ? { format: "csv", ...call.input } : call.input;
  const hidesFields = Object.keys(extract).length > 0 && (each ?? format ?? output) === undefined;
  const startedAt = uptimeMs();
  // With an output file, the crawl itself writes the site.
  restrainCompilerSoon(input.output !== undefined && readsContent(input) ? "content" : "crawl");
  let isPrinted = true;
  const site = await crawlSite(args, { input, hooks: hooksOf(call) }, async (crawled) => {
    status.clear();
    isPrinted = await writeSite(crawled, input, signal);
    return isPrinted;
  });
  status.clear();
  const summary = site.summary();
  const notes = [...goneNotes(site, input), ...skipNotes(summary), timedSummaryLine(summary, startedAt)];
  site.close();
  if (hidesFields) notes.unshift("The tree does not show the fields of --extract. Add -f csv or -f jsonl to see them.");
  if (isPrinted) for (const note of notes) status.note(note);
  return 0;
}
