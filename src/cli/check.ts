import { checkSite } from "../api/crawl.js";
import { SAVE_RECOVERY_COPY } from "../core/errors.js";
import { type Call, hooksOf } from "./call.js";
import { noteFindings, printFindings, printVerdict } from "./findings.js";
import { diffTakesStdout, noteFixes, printDiff } from "./fixes.js";
import { summaryLine } from "./results.js";

const EXIT = { clean: 0, failed: 1, incomplete: 3, unwritten: 3 } as const;

export async function checkCommand(call: Call): Promise<number> {
  const { args, input, status } = call;
  const startedAt = performance.now();
  const site = await checkSite(args, { input, hooks: hooksOf(call) });
  status.clear();
  try {
    const findings = site.findings();
    const { fixReport } = findings;
    const asNotes = input.output === undefined && diffTakesStdout(call);
    if (fixReport?.dryRun) await printDiff(fixReport, call);
    if (asNotes) noteFindings(findings, call);
    else if (input.output === undefined) await printFindings(findings, call);
    if (fixReport) noteFixes(fixReport, call);
    status.note(`${summaryLine(site.summary())} in ${((performance.now() - startedAt) / 1000).toFixed(1)} s`);
    if (!asNotes) printVerdict(findings, call);
    if (fixReport?.failures.length) return EXIT.unwritten;
    const { verdict, pages } = findings.summary();
    // The verdict decides even if stdout was closed early, because `| head` must not turn a failure into a pass.
    return verdict === "incomplete" && input.allowPartial && pages > 0 ? 0 : EXIT[verdict];
  } catch (error) {
    throw site[SAVE_RECOVERY_COPY](error, call);
  } finally {
    site.close();
  }
}
