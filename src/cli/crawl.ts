import { crawlSite } from "../api/run.js";
import { readsContent } from "../api/site.js";
import { uptimeMs } from "../util/clock.js";
import { type Call, hooksOf } from "./call.js";
import { restrainCompilerSoon } from "./compiler.js";
import { goneNotes, skipNotes, timedSummaryLine, writeSite } from "./results.js";

export async function crawlCommand(call: Call): Promise<number> {
  const { args, status, signal } = call;
  const printsRows = call.input.each !== undefined && call.input.output === undefined;
  const input = printsRows ? { format: "csv", ...call.input } : call.input;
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
  if (isPrinted) for (const note of notes) status.note(note);
  return 0;
}
