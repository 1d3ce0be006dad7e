import { type CrawlInfo, mountsOf } from "../core/graph.js";
import { withoutOrigin } from "../core/origin.js";
import { flagOf, optionsWhere } from "../options/table.js";

/** The options that decide which URLs a crawl reads. Those that are inherited only say what it keeps of each page. */
const LIMITS = [...optionsWhere((spec) => spec.stored && !spec.inherited), "source", "production"] as const;

function madeWith(name: (typeof LIMITS)[number], value: unknown): string {
  const flag = name === "source" ? "a link source" : name === "production" ? "--base-url" : flagOf(name);
  if (value === undefined) return `without ${flag}`;
  const flags = [value].flat().map((one) => (typeof one === "boolean" ? flag : `${flag} ${one}`));
  return `with ${flags.join(" ")}`;
}

function startPaths({ starts }: CrawlInfo): string {
  return JSON.stringify([...new Set(starts.map((url) => withoutOrigin(url) || "/"))].sort());
}

/** Lists the reasons why two crawls may differ even though the site has not changed. */
export function diffWarnings(before: CrawlInfo, after: CrawlInfo, [first, second]: readonly string[]): string[] {
  const warnings: string[] = [];
  if (!before.finished)
    warnings.push(`${first} is unfinished, so it is not known whether the pages that it did not reach were added.`);
  if (!after.finished)
    warnings.push(`${second} is unfinished, so it lacks the changes to the pages that it did not reach.`);
  const effect = "so some differences may not be changes to the site.";
  // The crawl order only matters when `maxPages` leaves pages out.
  const [was, now] = [before, after].map(({ options, order }): CrawlInfo["options"] =>
    before.options.maxPages === undefined ? options : { ...options, order },
  );
  for (const name of LIMITS) {
    if (JSON.stringify(was[name]) === JSON.stringify(now[name])) continue;
    const made = `${first} was made ${madeWith(name, was[name])} and ${second} ${madeWith(name, now[name])}`;
    warnings.push(`The crawls had different limits: ${made}, ${effect}`);
  }
  if (!was.folders !== !now.folders) {
    warnings.push(`Only ${was.folders ? first : second} is a crawl of a folder, so it includes orphan pages.`);
  }
  if (was.facts !== now.facts) {
    const only = `Only ${was.facts ? first : second} was made with --facts`;
    warnings.push(
      `${only}, so descriptions${was.content && now.content ? " and h1 headings" : ", h1 headings and content"} are not compared.`,
    );
  }
  if (mountsOf(after).some(({ markdown }) => markdown) && !(was.content && now.content))
    warnings.push("The text of Markdown files is not compared, because that needs two crawls with --content.");
  if (startPaths(before) !== startPaths(after)) warnings.push(`The crawls start from different pages, ${effect}`);
  return warnings;
}
