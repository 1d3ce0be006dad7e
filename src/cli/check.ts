import { reportSite } from "../api/run.js";
import { SAVE_RECOVERY_COPY } from "../core/errors.js";
import { folderOf } from "../options/folders.js";
import { uptimeMs } from "../util/clock.js";
import { type Call, hooksOf } from "./call.js";
import { restrainCompiler, restrainCompilerSoon } from "./compiler.js";
import { exitCodeOf, noteFindings, printFindings, printVerdict } from "./findings.js";
import { diffTakesStdout, noteFixes, printDiff } from "./fixes.js";
import { timedSummaryLine } from "./results.js";

const EXIT_UNWRITTEN = 3;

export const reportCommand =
  (command: "check" | "audit") =>
  async (call: Call): Promise<number> => {
    const { args, input, status } = call;
    const startedAt = uptimeMs();
    // A folder is listed in one go, during which no timer runs.
    if (args.length === 0 || args.some(folderOf)) await restrainCompiler("check");
    else restrainCompilerSoon("check");
    const site = await reportSite(command, args, { input, hooks: hooksOf(call) });
    status.clear();
    try {
      const findings = command === "audit" ? site.audit() : site.findings();
      const fixReport = input.fix ? site.findings().fixReport : undefined;
      const asNotes = input.output === undefined && diffTakesStdout(call);
      if (fixReport?.dryRun) await printDiff(fixReport, call);
      if (asNotes) noteFindings(findings, call);
      else if (input.output === undefined) await printFindings(findings, call);
      if (fixReport) noteFixes(fixReport, call);
      status.note(timedSummaryLine(site.summary(), startedAt));
      if (!asNotes) printVerdict(findings, call);
      if (fixReport?.failures.length) return EXIT_UNWRITTEN;
      return exitCodeOf(findings.summary(), input);
    } catch (error) {
      throw site[SAVE_RECOVERY_COPY](error, call);
    } finally {
      site.close();
    }
  };
