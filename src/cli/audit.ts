import { auditSite } from "../api/run.js";
import { SAVE_RECOVERY_COPY } from "../core/errors.js";
import { type Call, hooksOf } from "./call.js";
import { exitCodeOf, printFindings, printVerdict } from "./findings.js";
import { timedSummaryLine } from "./results.js";

export async function auditCommand(call: Call): Promise<number> {
  const { args, input, status } = call;
  const startedAt = performance.now();
  const site = await auditSite(args, { input, hooks: hooksOf(call) });
  status.clear();
  try {
    const audit = site.audit();
    if (input.output === undefined) await printFindings(audit, call);
    status.note(timedSummaryLine(site.summary(), startedAt));
    printVerdict(audit, call);
    return exitCodeOf(audit.summary(), input);
  } catch (error) {
    throw site[SAVE_RECOVERY_COPY](error, call);
  } finally {
    site.close();
  }
}
