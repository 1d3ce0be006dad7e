import { type CheckOptions, check } from "../index.js";
import { type Call, hooksOf } from "./commands.js";
import { printFindings, sayVerdict } from "./findings.js";
import { summaryLine } from "./results.js";

const EXIT = { clean: 0, failed: 1, incomplete: 3 } as const;

export async function checkCommand(call: Call): Promise<number> {
  const { args, given, status } = call;
  const began = performance.now();
  const site = await check(args, { ...(given as CheckOptions), ...hooksOf(call) });
  status.clear();
  try {
    const findings = site.findings();
    if (given.output === undefined) await printFindings(findings, call);
    status.note(`${summaryLine(site.summary())} in ${((performance.now() - began) / 1000).toFixed(1)} s`);
    sayVerdict(findings, call);
    const { verdict } = findings.summary();
    // Also when the reader of stdout has gone away: `| head` must not turn a failure into a pass.
    return verdict === "incomplete" && given.allowPartial ? 0 : EXIT[verdict];
  } finally {
    site.close();
  }
}
