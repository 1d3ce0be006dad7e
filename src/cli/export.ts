import { openCrawl } from "../api/crawl.js";
import type { Site } from "../api/site.js";
import { SitetrieError } from "../core/errors.js";
import type { OptionInput } from "../options/table.js";
import type { Call } from "./call.js";
import { goneNotes, summaryLine, writeSite } from "./results.js";

export async function exportCommand(call: Call): Promise<number> {
  const { args, input, status, signal } = call;
  const whole = await openCrawl(args[0]);
  try {
    const globs = newGlobs(input, whole);
    if (wantsFindings(input, whole)) {
      if (!globs) return await (await import("./findings.js")).exportFindings(whole, call);
      throw new SitetrieError(
        "BAD_OPTION",
        "--include and --exclude do not apply to findings. Leave findings out with --ignore.",
      );
    }
    const site = globs ? whole.filter(globs) : whole;
    if (!(await writeSite(site, input, signal))) return 0;
    for (const note of goneNotes(site, input)) status.note(note);
    if (!site.info.finished) status.note(`${args[0]} is unfinished. Run the command that created it again to resume.`);
    status.note(summaryLine(site.summary()));
    return 0;
  } finally {
    whole.close();
  }
}

/** The crawl's own globs have been applied, so the config file that made it exports all of it. */
function newGlobs(input: OptionInput, { info }: Site): Pick<OptionInput, "include" | "exclude"> | undefined {
  const [include, exclude] = (["include", "exclude"] as const).map((name) =>
    JSON.stringify(input[name]) === JSON.stringify(info.options[name]) ? undefined : input[name],
  );
  return include?.length || exclude?.length ? { include, exclude } : undefined;
}

/** `jsonl` and most file extensions fit both the graph and the findings. Without --findings they mean the graph. */
function wantsFindings({ findings, rules, format, output = "" }: OptionInput, site: Site): boolean {
  if (findings || rules) return true;
  if (format === "html" || (format === undefined && /\.html?$/i.test(output))) return site.info.kind !== "crawl";
  return format === undefined
    ? /\.(sarif|sarif\.json|junit)$/i.test(output)
    : /^(text|junit|sarif|github)$/.test(format);
}
