import { crawlSite } from "../api/run.js";
import { SAVE_RECOVERY_COPY } from "../core/errors.js";
import { type Call, hooksOf } from "./call.js";
import { goneNotes, skipNotes, timedSummaryLine, writeSite } from "./results.js";

export async function crawlCommand(call: Call): Promise<number> {
  const { args, input, status, signal } = call;
  const startedAt = performance.now();
  const site = await crawlSite(args, { input, hooks: hooksOf(call) });
  status.clear();
  try {
    if (input.output === undefined && !(await writeSite(site, input, signal))) return 0;
    const summary = site.summary();
    for (const note of [...goneNotes(site, input), ...skipNotes(summary)]) status.note(note);
    status.note(timedSummaryLine(summary, startedAt));
    return 0;
  } catch (error) {
    throw site[SAVE_RECOVERY_COPY](error, call);
  } finally {
    site.close();
  }
}
